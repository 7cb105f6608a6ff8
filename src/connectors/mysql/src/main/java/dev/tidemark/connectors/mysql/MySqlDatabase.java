package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.ShortLockWait;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.connectors.jdbc.TlsFiles;
import dev.tidemark.connectors.jdbc.WatchedSocketFactory;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/**
 * Connects to MySQL or MariaDB, with a session in UTC.
 *
 * @param toWrite whether the session runs only our SQL, and so can use strict mode and standard
 *     quoting. A user's query runs in the server's default mode.
 * @param secondTry whether the first attempt, with or without TLS, has failed
 */
record MySqlDatabase(ConnectionSpec spec, boolean toWrite, boolean secondTry)
    implements BeamJdbcDatabase {
  private static final Option<Integer> PORT = ServerSettings.port(3306);
  private static final Option<String> USER =
      Option.of("user", OptionType.NAME, "The account. The operating system's user if absent.");
  private static final Option<Integer> COMMAND_TIMEOUT =
      Option.of(
          "command_timeout_seconds",
          OptionType.number(0, 2_000_000),
          "The server's limit on a statement, which a whole split must fit in. MySQL applies it"
              + " only to reads.");

  static final List<Option<?>> OPTIONS = ServerSettings.options(PORT, USER, COMMAND_TIMEOUT);

  private static final int LOCK_TIMEOUT = 1205;

  /** Too many connections, a shutdown, a lock conflict, a killed session or a changed table. */
  private static final Set<Integer> TRANSIENT =
      Set.of(1040, 1053, 1203, LOCK_TIMEOUT, 1213, 1412, 1927, 4031);

  private static final Set<Integer> COMMAND_TIMEOUTS = Set.of(1969, 3024);

  /** The longest that the server lets a statement wait for a lock, which is a year. */
  private static final long MAX_LOCK_SECONDS = 31_536_000;

  /** Statements that wait for every reader of a table, while new readers wait for them. */
  private static final Pattern NEEDS_EXCLUSIVE_LOCK =
      Pattern.compile("(ALTER|RENAME) TABLE |TRUNCATE |(CREATE( UNIQUE)?|DROP) INDEX ");

  private static final Set<Integer> NO_SUCH_DATABASE = Set.of(1044, 1049);

  /** The servers without TLS. They are remembered because they log every failed handshake. */
  private static final Set<String> WITHOUT_TLS = ConcurrentHashMap.newKeySet();

  private static final String PROPERTIES =
      "tinyInt1isBit=false;yearIsDateType=false;"
          + "allowPublicKeyRetrieval=true;rewriteBatchedStatements=true;"
          + "connectionAttributes=program_name:tidemark;socketFactory="
          + WatchedSocketFactory.class.getName();

  /** By default the server drops a reader that stalls for a minute, such as on a slow sink. */
  private static final String SESSION_SETTINGS =
      "SET time_zone = '+00:00', autocommit = 1, sql_select_limit = 18446744073709551615,"
          + " sql_auto_is_null = 0, net_write_timeout = 86400";

  private static final String WRITE_SETTINGS =
      "sql_mode ="
          + " 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',"
          + " explicit_defaults_for_timestamp = 1, sql_safe_updates = 0, max_sort_length = 4096";

  MySqlDatabase(ConnectionSpec spec, boolean toWrite) {
    this(spec, toWrite, false);
  }

  String address() {
    return ServerSettings.address(spec, PORT);
  }

  int port() {
    return spec.options().get(PORT);
  }

  String user() {
    return spec.options().find(USER).orElseGet(() -> System.getProperty("user.name"));
  }

  String database() {
    return spec.options().get(ServerSettings.DATABASE);
  }

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    String url = "jdbc:mariadb://" + address() + "/";
    int connectMillis = spec.options().get(ServerSettings.CONNECT_TIMEOUT) * 1000;
    // The driver sends a file only for a LOAD DATA that names it, and no user's SQL runs in a
    // writer.
    String properties =
        PROPERTIES
            + ";allowLocalInfile="
            + toWrite
            + ";sslMode="
            + sslMode()
            + ";connectTimeout="
            + connectMillis;
    JdbcIO.DataSourceConfiguration configuration =
        JdbcIO.DataSourceConfiguration.create("org.mariadb.jdbc.Driver", url)
            .withConnectionProperties(
                properties + tls().legacyProperties() + tls().fileProperties())
            .withConnectionInitSqls(initStatements())
            .withUsername(user());
    return ServerSettings.withPassword(configuration, spec);
  }

  private List<String> initStatements() {
    StringJoiner settings = new StringJoiner(", ").add(SESSION_SETTINGS);
    if (toWrite) {
      settings.add(WRITE_SETTINGS).add("innodb_lock_wait_timeout = " + lockSeconds());
      settings.add("lock_wait_timeout = " + lockSeconds());
    }
    String timeLimit =
        spec.options().find(COMMAND_TIMEOUT).map(MySqlDatabase::timeLimit).orElse("");
    return List.of(
        "USE " + MySqlDialect.backticks(database()),
        settings + timeLimit,
        "SET SESSION TRANSACTION ISOLATION LEVEL "
            + (toWrite ? "READ COMMITTED" : "REPEATABLE READ, READ ONLY"));
  }

  /** Each kind of server runs only the comment that is meant for it. */
  private static String timeLimit(int seconds) {
    String mariaDb = " /*M! , max_statement_time = " + seconds + " */";
    return mariaDb + " /*!50708 , max_execution_time = " + seconds * 1000 + " */";
  }

  MySqlTls tls() {
    return new MySqlTls(spec.options().get(ServerSettings.SSL_MODE), TlsFiles.of(spec));
  }

  @Override
  public void checkLogin(Connection connection) throws SQLException {
    tls().check(connection);
  }

  @Override
  public Timeouts timeouts() {
    return Timeouts.of(spec.options(), COMMAND_TIMEOUT);
  }

  private long lockSeconds() {
    return timeouts().lock().isZero() ? MAX_LOCK_SECONDS : timeouts().lock().toSeconds();
  }

  @Override
  public boolean usesWatchedSockets() {
    return true;
  }

  @Override
  public Optional<SessionInspector> inspector() {
    return Optional.of(new MySqlSessionInspector());
  }

  @Override
  public Optional<ShortLockWait> shortLockWait(String sql) {
    String restore = "SET lock_wait_timeout = " + lockSeconds();
    return NEEDS_EXCLUSIVE_LOCK.matcher(sql).lookingAt()
        ? Optional.of(new ShortLockWait("SET lock_wait_timeout = 1", restore, restore))
        : Optional.empty();
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return e.getErrorCode() == LOCK_TIMEOUT;
  }

  @Override
  public boolean isCommandTimeout(SQLException e) {
    return COMMAND_TIMEOUTS.contains(e.getErrorCode());
  }

  /** The mode for this attempt. The driver has no mode that tries both TLS and plain text. */
  private String sslMode() {
    String mode = spec.options().get(ServerSettings.SSL_MODE);
    return switch (mode) {
      case "prefer" -> secondTry || WITHOUT_TLS.contains(address()) ? "disable" : "trust";
      case "allow" -> secondTry ? "trust" : "disable";
      case "require" -> "trust";
      default -> mode;
    };
  }

  @Override
  public Optional<Database> fallback(SQLException e) {
    String mode = spec.options().get(ServerSettings.SSL_MODE);
    boolean needsPlainText = mode.equals("prefer") && lacksTls(e);
    boolean needsTls = mode.equals("allow") && Set.of(1045, 3159).contains(e.getErrorCode());
    if (needsPlainText) {
      WITHOUT_TLS.add(address());
    }
    return (needsPlainText || needsTls) && !secondTry
        ? Optional.of(new MySqlDatabase(spec, toWrite, true))
        : Optional.empty();
  }

  private static boolean lacksTls(SQLException e) {
    return String.valueOf(e.getMessage()).contains("ssl not enabled");
  }

  @Override
  public Problem connectFailure(SQLException e) {
    String fix = "check 'host', 'port' and 'ssl_mode', and that the server is up";
    if (NO_SUCH_DATABASE.contains(e.getErrorCode())) {
      fix = "check 'database' and the user's grants on it, or create it";
    } else if (String.valueOf(e.getSQLState()).startsWith("28") || (secondTry && lacksTls(e))) {
      fix =
          "check 'user' and 'password', and the hosts that the account may connect from"
              + (tls().isRequired()
                  ? "; if the account needs a certificate, check 'ssl_cert' and 'ssl_key'"
                  : "");
    } else if (e.getCause() instanceof SSLException
        || reason(e).matches("(?is).*(certificate|hostname).*")) {
      fix = ServerSettings.TLS_FIX;
    }
    return ServerSettings.connectFailure(this, spec, address(), e, fix);
  }

  @Override
  public boolean isTransient(SQLException e) {
    boolean isLost =
        String.valueOf(e.getSQLState()).startsWith("08")
            && !lacksTls(e)
            && !(e.getCause() instanceof SSLException)
            && e.getErrorCode() != 1153;
    return isLost || TRANSIENT.contains(e.getErrorCode());
  }

  @Override
  public String reason(SQLException e) {
    return String.valueOf(e.getMessage())
        .replaceAll("\\(conn=\\d+\\) ", "")
        .replaceAll("\\s*\\n\\s*", " ")
        .replaceFirst("\\.$", "");
  }
}
