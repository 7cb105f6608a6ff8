package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.Database;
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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Connects to PostgreSQL, directly or through a pooler. {@link TransactionSettings} has the
 * settings.
 */
record PostgresDatabase(ConnectionSpec spec, boolean readOnly) implements Database {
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

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    return configuration("");
  }

  /** Adds more driver properties. Each property must start with a semicolon. */
  JdbcIO.DataSourceConfiguration configuration(String properties) {
    Options options = spec.options();
    JdbcIO.DataSourceConfiguration configuration =
        JdbcIO.DataSourceConfiguration.create(
                "org.postgresql.Driver",
                "jdbc:postgresql://"
                    + address()
                    + "/"
                    + URLEncoder.encode(options.get(ServerSettings.DATABASE), UTF_8))
            .withConnectionProperties(
                // A named prepared statement would stay behind on a pooled connection.
                "ApplicationName=tidemark;tcpKeepAlive=true;gssEncMode=disable;prepareThreshold=0"
                    + ";socketFactory="
                    + WatchedSocketFactory.class.getName()
                    + ";sslmode="
                    + options.get(ServerSettings.SSL_MODE)
                    + ";connectTimeout="
                    + options.get(ServerSettings.CONNECT_TIMEOUT)
                    + ";sslResponseTimeout=0"
                    + PostgresTlsFactory.properties(TlsFiles.of(spec))
                    + properties)
            .withUsername(options.find(USER).orElseGet(() -> System.getProperty("user.name")));
    return ServerSettings.withPassword(configuration, spec);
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
      return !TransactionSettings.isInTransaction(connection);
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
