package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.DatabaseLogin;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.ShortLockWait;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.connectors.jdbc.TlsFiles;
import dev.tidemark.connectors.jdbc.WatchedSocketFactory;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.net.URLEncoder;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.postgresql.Driver;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Connects to PostgreSQL, directly or through a pooler. {@link TransactionSettings} has the
 * settings.
 */
record PostgresDatabase(ConnectionSpec spec, boolean readOnly) implements Database {
  static final String APPLICATION = "tidemark";

  private static final Option<Integer> PORT = ServerSettings.port(5432);
  private static final Option<String> USER =
      Option.of("user", OptionType.NAME, "The role. The operating system's user if absent.");

  private static final Option<Integer> COMMAND_TIMEOUT =
      ServerSettings.commandTimeout(
          "The server's `statement_timeout`, which a whole split must fit in. The role's own if"
              + " absent.");

  static final List<Option<?>> OPTIONS = ServerSettings.options(PORT, USER, COMMAND_TIMEOUT);

  /** Lost or refused connections, shutdowns, too many clients, lock timeouts and deadlocks. */
  private static final Pattern TRANSIENT =
      Pattern.compile("08(?!004|P01)...|57P0[1235]|53300|55P03|40001|40P01|25P03");

  String address() {
    return ServerSettings.address(spec, PORT);
  }

  /**
   * Connects through the driver itself. A data source would log in twice, and start JMX and every
   * other driver, which together take a quarter of a run that finds nothing new.
   */
  @Override
  public DatabaseLogin login() {
    // Only a statement with parameters needs the extended protocol, which costs the server more.
    Properties properties = properties();
    properties.setProperty("preferQueryMode", "extendedForPrepared");
    return () -> connect(properties);
  }

  Connection connect(Properties properties) throws SQLException {
    String database = URLEncoder.encode(spec.options().get(ServerSettings.DATABASE), UTF_8);
    Connection connection =
        new Driver().connect("jdbc:postgresql://" + address() + "/" + database, properties);
    return requireNonNull(connection);
  }

  Properties properties() {
    Options options = spec.options();
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", APPLICATION);
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("gssEncMode", "disable");
    // A named prepared statement would stay behind on a pooled connection.
    properties.setProperty("prepareThreshold", "0");
    properties.setProperty("socketFactory", WatchedSocketFactory.class.getName());
    properties.setProperty("sslmode", options.get(ServerSettings.SSL_MODE));
    properties.setProperty(
        "connectTimeout", options.get(ServerSettings.CONNECT_TIMEOUT).toString());
    properties.setProperty("sslResponseTimeout", "0");
    properties.putAll(PostgresTlsFactory.properties(TlsFiles.of(spec)));
    properties.setProperty(
        "user", options.find(USER).orElseGet(() -> System.getProperty("user.name")));
    Secret password = spec.password();
    if (password != null) {
      properties.setProperty("password", password.reveal());
    }
    return properties;
  }

  @Override
  public void checkLogin(Connection connection) {
    if (readOnly) {
      ReadOnlySessions.add(address(), connection);
    }
  }

  TransactionSettings settings() {
    return new TransactionSettings(timeouts(), readOnly);
  }

  @Override
  public Timeouts timeouts() {
    return Timeouts.of(spec.options(), COMMAND_TIMEOUT);
  }

  @Override
  public boolean usesWatchedSockets() {
    return true;
  }

  @Override
  public Optional<SessionInspector> inspector() {
    return Optional.of(new PostgresSessionInspector());
  }

  @Override
  public boolean beginForSettings(Connection connection) throws SQLException {
    return settings().begin(connection);
  }

  @Override
  public long execute(Statement statement, String sql) throws SQLException {
    return settings().execute(statement, sql);
  }

  @Override
  public ResultSet query(Statement statement, String sql) throws SQLException {
    return settings().query(statement, sql);
  }

  @Override
  public ResultSet queryCatalog(Statement statement, String sql) throws SQLException {
    return settings().queryCatalog(statement, sql);
  }

  @Override
  public Optional<ShortLockWait> shortLockWait(String sql) {
    return settings().shortLockWait(sql);
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return "55P03".equals(e.getSQLState());
  }

  @Override
  public boolean isCommandTimeout(SQLException e) {
    return "57014".equals(e.getSQLState());
  }

  @Override
  public boolean isReusable(Connection connection) {
    try {
      return !connection.isClosed() && !TransactionSettings.isInTransaction(connection);
    } catch (SQLException closed) {
      return false;
    }
  }

  @Override
  public Problem connectFailure(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    String fix = "check 'host', 'port' and 'ssl_mode', and that the server is up";
    if (state.startsWith("28") || reason(e).contains("password")) {
      fix =
          reason(e).contains("certificate")
              ? ServerSettings.TLS_FIX
              : "check 'user' and 'password', and the server's pg_hba.conf";
    } else if (e.getCause() instanceof SSLException || reason(e).contains("hostname")) {
      fix = ServerSettings.TLS_FIX;
    } else if (state.equals("3D000")) {
      fix = "check 'database', or create it";
    }
    return ServerSettings.connectFailure(this, spec, address(), e, fix);
  }

  @Override
  public boolean isTransient(SQLException e) {
    boolean isUntrusted =
        (e.getCause() instanceof SSLException tls && tls.getCause() instanceof CertificateException)
            || reason(e).contains("could not be verified by");
    return !isUntrusted && e.getSQLState() != null && TRANSIENT.matcher(e.getSQLState()).matches();
  }

  @Override
  public String reason(SQLException e) {
    ServerErrorMessage server =
        e instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    String reason = String.valueOf(e.getMessage());
    if (server != null) {
      String where =
          server.getWhere() != null && server.getWhere().startsWith("COPY")
              ? server.getWhere().replaceFirst("(?s)^COPY .*?, line \\d+,? ?", "")
              : null;
      reason =
          Stream.of(server.getMessage(), server.getDetail(), where)
              .filter(part -> part != null && !part.isEmpty())
              .collect(joining("; "));
    }
    return ServerSettings.oneLine(reason);
  }
}
