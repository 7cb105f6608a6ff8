package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.Servers;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Connects to SQL Server, with a session whose options do not depend on the server's defaults. */
record SqlServerDatabase(ConnectionSpec spec) implements Database {
  private static final String BY_PASSWORD = "SqlPassword";
  private static final String MANAGED_IDENTITY = "ActiveDirectoryManagedIdentity";
  private static final List<String> WITH_PASSWORD =
      List.of(BY_PASSWORD, "ActiveDirectoryPassword", "ActiveDirectoryServicePrincipal");
  private static final List<String> METHODS =
      Stream.concat(
              WITH_PASSWORD.stream(),
              Stream.of(MANAGED_IDENTITY, "ActiveDirectoryDefault", "ActiveDirectoryIntegrated"))
          .toList();

  private static final Option<Integer> PORT = Servers.port(1433);
  private static final Option<String> USER =
      Option.of(
          "user",
          Shape.NAME,
          "The login, or the client ID of a service principal or a managed identity.");
  private static final Option<String> AUTHENTICATION =
      Option.of(
              "authentication",
              Shape.scalar("one of " + String.join(", ", METHODS), SqlServerDatabase::method),
              "How to sign in. It may have spaces, as in .NET.")
          .orElse(BY_PASSWORD);
  private static final Option<String> ENCRYPT =
      Option.of(
              "encrypt",
              Shape.oneOf("true", "false", "strict", "mandatory", "optional"),
              "Whether to insist on TLS. `strict` is TDS 8; the last two are .NET's words for the"
                  + " first two.")
          .orElse("true");
  private static final Option<Boolean> TRUST =
      Option.of(
              "trust_server_certificate",
              Shape.FLAG,
              "Whether to take the server's certificate unchecked.")
          .orElse(false);
  private static final Option<Integer> COMMAND_TIMEOUT =
      Option.of(
              "command_timeout_seconds",
              Shape.number(0, 2_000_000),
              "How long the server may take to answer a statement. 0 waits for ever.")
          .orElse(0);

  static final List<Option<?>> OPTIONS =
      List.of(
          Servers.HOST,
          PORT,
          Servers.DATABASE,
          USER,
          ConnectionSpec.PASSWORD,
          ConnectionSpec.PASSWORD_FILE,
          AUTHENTICATION,
          ENCRYPT,
          TRUST,
          Servers.CONNECT_TIMEOUT,
          COMMAND_TIMEOUT);

  /**
   * Deadlocks, lock timeouts, killed sessions, shutdowns and recovery; then Azure's failovers,
   * pauses and throttling.
   */
  private static final Set<Integer> TRANSIENT =
      Set.of(
          1205, 1222, 596, 6005, 921, 922, 4221, 10_928, 10_929, 10_936, 40_143, 40_197, 40_501,
          40_540, 40_613, 42_108, 42_109, 49_918, 49_919, 49_920);

  private static final int NO_SUCH_DATABASE = 4060;
  private static final int LOGIN_FAILED = 18_456;
  private static final int AZURE_FIREWALL = 40_615;

  /** The driver takes 0 for its own default, and nothing above this. */
  private static final int LONGEST_LOGIN_SECONDS = 65_535;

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
          Code.BAD_VALUE,
          "connection " + Problem.show(spec.name()) + " has no 'user'",
          options.place(),
          "add 'user' and 'password', or choose another 'authentication'");
    }
    if (method.endsWith("Integrated")) {
      options.refuse("to another 'authentication'", USER);
    }
    if (options.get(ENCRYPT).equals("strict") && options.get(TRUST)) {
      options.refuse("without 'encrypt: strict', which always checks the certificate", TRUST);
    }
    return new SqlServerDatabase(spec);
  }

  private static Optional<String> method(String written) {
    String name =
        written.replace(" ", "").replaceFirst("(?i)^ActiveDirectoryMSI$", MANAGED_IDENTITY);
    return METHODS.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  String address() {
    return Servers.address(spec, PORT);
  }

  /** The server has no identifier that survives a failover, so the address stands for one. */
  String origin() {
    return SqlServerConnector.NAME
        + ":"
        + spec.options().get(Servers.DATABASE)
        + " at "
        + address();
  }

  int commandTimeout() {
    return spec.options().get(COMMAND_TIMEOUT);
  }

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    Options options = spec.options();
    int patience = options.get(Servers.CONNECT_TIMEOUT);
    String method = options.get(AUTHENTICATION);
    // An IPv6 address can only be a property. A connection that the driver restored by itself would
    // have lost its locks.
    String url =
        "jdbc:sqlserver://;serverName="
            + options.get(Servers.HOST).replaceAll("[\\[\\]]", "")
            + ";portNumber="
            + options.get(PORT)
            + ";databaseName={"
            + options.get(Servers.DATABASE).replace("}", "}}")
            + "};applicationName=tidemark;connectRetryCount=0;encrypt="
            + options.get(ENCRYPT).replace("mandatory", "true").replace("optional", "false")
            + ";trustServerCertificate="
            + options.get(TRUST)
            + ";loginTimeout="
            + (patience == 0 ? LONGEST_LOGIN_SECONDS : Math.min(patience, LONGEST_LOGIN_SECONDS))
            + (commandTimeout() == 0 ? "" : ";queryTimeout=" + commandTimeout())
            + (method.equals(BY_PASSWORD) ? "" : ";authentication=" + method);
    JdbcIO.DataSourceConfiguration configuration =
        JdbcIO.DataSourceConfiguration.create("com.microsoft.sqlserver.jdbc.SQLServerDriver", url)
            .withConnectionInitSqls(List.of(SESSION));
    return Servers.withPassword(
        options.find(USER).map(configuration::withUsername).orElse(configuration), spec);
  }

  /**
   * A trigger's counts come before the statement's own, and an error shows only to whoever reads
   * that far.
   */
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
  public Problem refused(SQLException e) {
    String fix =
        switch (e.getErrorCode()) {
          case NO_SUCH_DATABASE ->
              "check 'database' and that the login has a user in it, or create it";
          case LOGIN_FAILED -> "check 'user', 'password' and 'authentication'";
          case AZURE_FIREWALL -> "let this machine's address through the server's firewall";
          default ->
              isAboutTls(e)
                  ? "add the server's certificate to Java's trust store, or set"
                      + " 'trust_server_certificate: true' or 'encrypt: false' on a network that"
                      + " you trust"
                  : "check 'host', 'port' and 'authentication', and that the server is up and takes"
                      + " TCP connections";
        };
    return Servers.refused(this, spec, address(), e, fix);
  }

  private static boolean isAboutTls(SQLException e) {
    return e.getCause() instanceof SSLHandshakeException
        || String.valueOf(e.getMessage()).contains("not configured to support SSL");
  }

  @Override
  public boolean isTransient(SQLException e) {
    SQLException cause = cause(e);
    return TRANSIENT.contains(cause.getErrorCode())
        || (String.valueOf(cause.getSQLState()).startsWith("08") && !isAboutTls(cause));
  }

  /** Bulk copy puts the cause behind an error of its own. */
  private static SQLException cause(SQLException e) {
    return e.getCause() instanceof SQLException inner ? inner : e;
  }

  @Override
  public String reason(SQLException e) {
    return String.valueOf(cause(e).getMessage())
        .replaceAll("\\s*ClientConnectionId:\\S*", "")
        .replaceAll("\\s*\\n\\s*", " ")
        .replaceFirst("\\.$", "");
  }
}
