package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.ShortLockWait;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.connectors.jdbc.WatchedSocketFactory;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Connects to SQL Server, with a session whose options do not depend on the server's defaults. */
record SqlServerDatabase(ConnectionSpec spec, boolean isSink) implements BeamJdbcDatabase {
  private static final String BY_PASSWORD = "SqlPassword";
  private static final String NTLM = "NTLM";
  private static final String MANAGED_IDENTITY = "ActiveDirectoryManagedIdentity";
  private static final List<String> WITH_PASSWORD =
      List.of(BY_PASSWORD, NTLM, "ActiveDirectoryPassword", "ActiveDirectoryServicePrincipal");
  private static final List<String> METHODS =
      Stream.concat(
              WITH_PASSWORD.stream(),
              Stream.of(MANAGED_IDENTITY, "ActiveDirectoryDefault", "ActiveDirectoryIntegrated"))
          .toList();

  private static final Option<Integer> PORT = ServerSettings.port(1433);
  private static final Option<String> USER =
      Option.of(
          "user",
          OptionType.NAME,
          "The login, or the client ID of a service principal or a managed identity.");
  private static final Option<String> AUTHENTICATION =
      Option.of(
              "authentication",
              OptionType.scalar("one of " + String.join(", ", METHODS), SqlServerDatabase::method),
              "How to sign in. It may have spaces, as in .NET.")
          .orElse(BY_PASSWORD);
  private static final Option<String> ENCRYPT =
      Option.of(
              "encrypt",
              OptionType.oneOf("true", "false", "strict", "mandatory", "optional"),
              "Whether to insist on TLS. `strict` is TDS 8; the last two are .NET's words for the"
                  + " first two.")
          .orElse("true");
  private static final Option<Boolean> TRUST =
      Option.of(
              "trust_server_certificate",
              OptionType.FLAG,
              "Whether to take the server's certificate unchecked.")
          .orElse(false);
  private static final Option<String> DOMAIN =
      Option.of(
          "domain", OptionType.NAME, "With `authentication: NTLM`, the Windows domain of `user`.");
  private static final Option<String> CERTIFICATE_HOST =
      Option.of(
          "host_name_in_certificate",
          OptionType.NAME,
          "The name that the server's certificate must have, if that is not `host`.");
  private static final Option<Boolean> MULTI_SUBNET =
      Option.of(
              "multi_subnet_failover",
              OptionType.FLAG,
              "Whether to try all the addresses of `host` at once, as the listener of an"
                  + " availability group needs.")
          .orElse(false);
  private static final Option<Integer> COMMAND_TIMEOUT =
      ServerSettings.commandTimeout(
              "How long the server may take to answer a statement. 0 waits for ever.")
          .orElse(0);

  static final List<Option<?>> OPTIONS =
      List.of(
          ServerSettings.HOST,
          PORT,
          ServerSettings.DATABASE,
          USER,
          ConnectionSpec.PASSWORD,
          ConnectionSpec.PASSWORD_FILE,
          AUTHENTICATION,
          DOMAIN,
          ENCRYPT,
          TRUST,
          CERTIFICATE_HOST,
          MULTI_SUBNET,
          ServerSettings.CONNECT_TIMEOUT,
          COMMAND_TIMEOUT,
          Timeouts.LOCK);

  /** The driver's maximum. The driver treats 0 as its default, and not as no limit. */
  private static final int LONGEST_LOGIN_SECONDS = 65_535;

  private static final Duration SHORT_WAIT = Duration.ofMillis(1500);

  private static final String SESSION =
      """
      SET QUOTED_IDENTIFIER ON; SET XACT_ABORT ON; SET NOCOUNT OFF; SET IMPLICIT_TRANSACTIONS OFF;
      SET ANSI_NULLS, ANSI_NULL_DFLT_ON, ANSI_PADDING, ANSI_WARNINGS ON;
      SET ARITHABORT ON; SET CONCAT_NULL_YIELDS_NULL ON; SET NUMERIC_ROUNDABORT OFF;
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED\
      """;

  /** Refuses settings that contradict each other. */
  static SqlServerDatabase of(ConnectionSpec spec) {
    Options options = spec.options();
    String method = options.get(AUTHENTICATION);
    if (!WITH_PASSWORD.contains(method)) {
      options.refuse(
          "to an 'authentication' that takes a password",
          ConnectionSpec.PASSWORD,
          ConnectionSpec.PASSWORD_FILE);
    } else if (!options.has(USER)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "connection " + Problem.quote(spec.name()) + " has no 'user'",
          options.place(),
          "add 'user' and 'password', or choose another 'authentication'");
    }
    if (method.endsWith("Integrated")) {
      options.refuse("to another 'authentication'", USER);
    }
    if (options.get(ENCRYPT).equals("strict") && options.get(TRUST)) {
      options.refuse("without 'encrypt: strict', which always checks the certificate", TRUST);
    }
    if (!method.equals(NTLM)) {
      options.refuse("with 'authentication: NTLM'", DOMAIN);
    }
    if (options.get(TRUST)) {
      options.refuse("without 'trust_server_certificate', which checks nothing", CERTIFICATE_HOST);
    }
    return new SqlServerDatabase(spec, false);
  }

  SqlServerDatabase forSink() {
    return new SqlServerDatabase(spec, true);
  }

  private static Optional<String> method(String written) {
    String name =
        written.replace(" ", "").replaceFirst("(?i)^ActiveDirectoryMSI$", MANAGED_IDENTITY);
    return METHODS.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  String address() {
    return ServerSettings.address(spec, PORT);
  }

  /** Uses the address, because the server has no identifier that survives a failover. */
  String origin() {
    return Strings.format(
        "%s:%s at %s",
        SqlServerConnector.NAME, spec.options().get(ServerSettings.DATABASE), address());
  }

  int commandTimeout() {
    return spec.options().get(COMMAND_TIMEOUT);
  }

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    Options options = spec.options();
    int loginSeconds = options.get(ServerSettings.CONNECT_TIMEOUT);
    // An IPv6 address is allowed only as a property. Reconnecting is off, because a connection that
    // the driver restored by itself would have lost its locks.
    String url =
        "jdbc:sqlserver://;serverName="
            + options.get(ServerSettings.HOST).replaceAll("[\\[\\]]", "")
            + ";portNumber="
            + options.get(PORT)
            + property("databaseName", ServerSettings.DATABASE)
            + property("domain", DOMAIN)
            + property("hostNameInCertificate", CERTIFICATE_HOST)
            + ";socketFactoryClass="
            + WatchedSocketFactory.class.getName()
            + ";multiSubnetFailover="
            + options.get(MULTI_SUBNET)
            + ";applicationName=tidemark;connectRetryCount=0;encrypt="
            + options.get(ENCRYPT).replace("mandatory", "true").replace("optional", "false")
            + ";trustServerCertificate="
            + options.get(TRUST)
            + ";loginTimeout="
            + (loginSeconds == 0
                ? LONGEST_LOGIN_SECONDS
                : Math.min(loginSeconds, LONGEST_LOGIN_SECONDS))
            + (commandTimeout() == 0 ? "" : ";queryTimeout=" + commandTimeout())
            + switch (options.get(AUTHENTICATION)) {
              case BY_PASSWORD -> "";
              case NTLM -> ";integratedSecurity=true;authenticationScheme=NTLM";
              default -> ";authentication=" + options.get(AUTHENTICATION);
            };
    JdbcIO.DataSourceConfiguration configuration =
        JdbcIO.DataSourceConfiguration.create("com.microsoft.sqlserver.jdbc.SQLServerDriver", url)
            .withConnectionInitSqls(List.of(SESSION + "; " + lockTimeout()));
    return ServerSettings.withPassword(
        options.find(USER).map(configuration::withUsername).orElse(configuration), spec);
  }

  /** Returns a URL property, if the option is set. The braces escape special characters. */
  private String property(String name, Option<String> option) {
    return spec.options()
        .find(option)
        .map(value -> ";" + name + "={" + value.replace("}", "}}") + "}")
        .orElse("");
  }

  /** Reads all results: a trigger's counts come first, and an error appears only when reached. */
  @Override
  public long execute(Statement statement, String sql) throws SQLException {
    long last = 0;
    for (boolean isResult = statement.execute(sql);
        isResult || statement.getLargeUpdateCount() >= 0;
        isResult = statement.getMoreResults()) {
      last = isResult ? last : statement.getLargeUpdateCount();
    }
    return last;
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
    return Optional.of(new SqlServerSessionInspector());
  }

  /** A read has no lock timeout. */
  private String lockTimeout() {
    Duration limit = timeouts().lock();
    return "SET LOCK_TIMEOUT " + (!isSink || limit.isZero() ? -1 : limit.toMillis());
  }

  /** Without XACT_ABORT, a lock timeout ends the statement and keeps its transaction. */
  @Override
  public Optional<ShortLockWait> shortLockWait(String sql) {
    String restore = "SET XACT_ABORT ON; " + lockTimeout();
    String shorten = "SET XACT_ABORT OFF; SET LOCK_TIMEOUT " + SHORT_WAIT.toMillis();
    String undo =
        restore + "; IF @@TRANCOUNT = 0 THROW 50000, 'a lock timeout ended the transaction', 1";
    return isSink && sql.startsWith("ALTER TABLE ")
        ? Optional.of(new ShortLockWait(shorten, restore, undo))
        : Optional.empty();
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return cause(e).getErrorCode() == SqlServerErrors.LOCK_TIMEOUT;
  }

  @Override
  public Optional<Duration> pauseAfterLogin(SQLException e, int attempt) {
    return SqlServerErrors.pauseAfterLogin(e, spec.options().get(ServerSettings.HOST), attempt);
  }

  @Override
  public Optional<String> advice(SQLException e) {
    return SqlServerErrors.fixForStatement(cause(e), spec.options().find(USER).orElse("<user>"));
  }

  @Override
  public Problem connectFailure(SQLException e) {
    return ServerSettings.connectFailure(this, spec, address(), e, SqlServerErrors.fixForLogin(e));
  }

  @Override
  public boolean isTransient(SQLException e) {
    return SqlServerErrors.isTransient(cause(e));
  }

  /** Bulk copy wraps the real error in an exception of its own. */
  private static SQLException cause(SQLException e) {
    return e.getCause() instanceof SQLException inner ? inner : e;
  }

  @Override
  public String reason(SQLException e) {
    String message = String.valueOf(cause(e).getMessage());
    return ServerSettings.oneLine(message.replaceAll("\\s*ClientConnectionId:\\S*", ""));
  }
}
