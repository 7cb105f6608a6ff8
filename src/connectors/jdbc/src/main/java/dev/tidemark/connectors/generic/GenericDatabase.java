package dev.tidemark.connectors.generic;

import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Connects by URL, through a driver that is loaded from the user's jar. */
record GenericDatabase(ConnectionSpec spec) implements BeamJdbcDatabase {

  private static final Option<String> USER =
      Option.of("user", OptionType.NAME, "The account, if the database has any.");
  private static final Option<ArrayList<String>> DRIVER_JAR =
      Option.of(
          "driver_jar",
          new OptionType<>("a path, or a list of them", GenericDatabase::paths),
          "The driver, and any jars that it needs, relative to the project. One of Tidemark's own"
              + " drivers if absent.");

  private static final Option<Integer> CONNECT_TIMEOUT =
      Option.of(
              "connect_timeout_seconds",
              OptionType.number(0, 86_400),
              "How long a login may take, which includes waking a warehouse. 0 waits for ever.")
          .orElse(120);
  private static final Option<Integer> COMMAND_TIMEOUT =
      ServerSettings.commandTimeout(
          "How long one call into the driver may take. No limit if absent.");
  static final List<Option<?>> OPTIONS =
      List.of(
          DriverUrl.OPTION,
          USER,
          ConnectionSpec.PASSWORD,
          ConnectionSpec.PASSWORD_FILE,
          DRIVER_JAR,
          CONNECT_TIMEOUT,
          COMMAND_TIMEOUT);

  private static final String H2_CONNECTION_BROKEN = "90067";

  /** Shared, because an embedded database tracks its open files only within one class loader. */
  private static final Map<List<Path>, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private static Optional<ArrayList<String>> paths(ConfigNode node) {
    List<ConfigNode> items =
        node instanceof ConfigNode.Sequence list ? list.items() : List.of(node);
    return Optional.of(
        new ArrayList<>(
            items.stream().map(item -> OptionType.PATH.read("driver_jar", item)).toList()));
  }

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    ClassLoader loader = loader();
    JdbcIO.DataSourceConfiguration plain =
        JdbcIO.DataSourceConfiguration.create(driver(loader), DriverUrl.of(spec).text())
            .withDriverClassLoader(loader);
    JdbcIO.DataSourceConfiguration anonymous =
        properties().map(plain::withConnectionProperties).orElse(plain);
    return ServerSettings.withPassword(
        spec.options().find(USER).map(anonymous::withUsername).orElse(anonymous), spec);
  }

  private boolean isPostgres() {
    return DriverUrl.of(spec).text().startsWith("jdbc:postgresql:");
  }

  /** Returns the properties that known drivers need to be safe. The URL overrides them. */
  private Optional<String> properties() {
    if (isPostgres()) {
      // A named prepared statement would stay behind on a pooled connection. Text that is sent
      // without a type can go into a column of any type, such as an enum.
      return Optional.of(
          "prepareThreshold=0;stringtype=unspecified;tcpKeepAlive=true;ApplicationName=tidemark");
    }
    // H2 ignores a request to abort a connection, so its socket needs a timeout of its own.
    return timeouts()
        .command()
        .filter(limit -> !limit.isZero())
        .filter(
            limit ->
                DriverUrl.of(spec).text().matches("(?is)jdbc:h2:(tcp|ssl):(?!.*NETWORK_TIMEOUT).*"))
        .map(limit -> "NETWORK_TIMEOUT=" + limit.plusSeconds(2).toMillis());
  }

  /** The inspector needs Tidemark's own copy of the driver. */
  @Override
  public Optional<SessionInspector> inspector() {
    return isPostgres() && jars().isEmpty()
        ? Optional.of(new PostgresSessionInspector())
        : Optional.empty();
  }

  /** The level would outlast us on a pooled connection. A stricter level only adds retries. */
  @Override
  public boolean mayChangeIsolation() {
    return !isPostgres();
  }

  /** Standard SQL has no limit on the wait for a lock. */
  @Override
  public Timeouts timeouts() {
    return new Timeouts(
        Duration.ofSeconds(spec.options().get(CONNECT_TIMEOUT)),
        spec.options().find(COMMAND_TIMEOUT).map(Duration::ofSeconds),
        Duration.ZERO);
  }

  List<String> jars() {
    return spec.options().find(DRIVER_JAR).orElseGet(ArrayList::new);
  }

  /** The user's jars see only the JDK, so Tidemark's libraries cannot shadow their classes. */
  private ClassLoader loader() {
    List<Path> jars = jars().stream().map(spec::resolve).toList();
    if (jars.isEmpty()) {
      return GenericDatabase.class.getClassLoader();
    }
    ClassLoader jdk = ClassLoader.getPlatformClassLoader();
    return LOADERS.computeIfAbsent(
        jars,
        absent -> new URLClassLoader(jars.stream().map(this::urlOf).toArray(URL[]::new), jdk));
  }

  private URL urlOf(Path jar) {
    try {
      return jar.toRealPath().toUri().toURL();
    } catch (IOException e) {
      throw driverNotLoaded(
              Problem.reason(e),
              "check 'driver_jar', which is relative to the project. On a cluster, every worker"
                  + " needs it at the same absolute path")
          .because(e);
    }
  }

  private String driver(ClassLoader loader) {
    String url = DriverUrl.of(spec).text();
    try {
      for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
        if (driver.acceptsURL(url)) {
          return driver.getClass().getName();
        }
      }
    } catch (SQLException | ServiceConfigurationError | LinkageError e) {
      throw driverNotLoaded(
              String.valueOf(e.getMessage()),
              "list the jars that it needs in 'driver_jar' too, in versions for this Java")
          .because(e);
    }
    throw driverNotLoaded(
        "no driver accepts a URL that starts with " + url.replaceFirst("(?s)^(jdbc:[^:]*).*", "$1"),
        "check 'url', and set 'driver_jar' to the database's JDBC driver");
  }

  private TidemarkException driverNotLoaded(String why, String fix) {
    return new TidemarkException(
        ErrorCode.CONNECTION_FAILED,
        "cannot load a driver for " + Problem.quote(spec.name()) + ": " + why,
        spec.options().placeOf(DRIVER_JAR),
        fix);
  }

  @Override
  public Problem connectFailure(SQLException e) {
    boolean isBadLogin = String.valueOf(e.getSQLState()).startsWith("28");
    String fix =
        isBadLogin ? "check 'user' and 'password'" : "check 'url', and that the database is up";
    return ServerSettings.connectFailure(this, spec, DriverUrl.of(spec).redacted(), e, fix);
  }

  /** Not every driver implements {@code getLargeUpdateCount}. */
  @Override
  public long execute(Statement statement, String sql) throws SQLException {
    return statement.execute(sql) ? 0 : Math.max(0, statement.getUpdateCount());
  }

  @Override
  public boolean isTransient(SQLException e) {
    return e instanceof SQLTransientException
        || e instanceof SQLRecoverableException
        || String.valueOf(e.getSQLState()).matches("08(?!004)...|40001|" + H2_CONNECTION_BROKEN);
  }

  @Override
  public String reason(SQLException e) {
    DriverUrl url = DriverUrl.of(spec);
    String message = String.valueOf(e.getMessage()).replace(url.text(), url.redacted());
    return ServerSettings.oneLine(message.replaceFirst("(?s); SQL statement:.*", ""));
  }
}
