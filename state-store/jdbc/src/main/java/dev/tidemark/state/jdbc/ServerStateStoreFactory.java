package dev.tidemark.state.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The state stores that are tables in one schema of a database server. */
public abstract class ServerStateStoreFactory implements StateStoreFactory {
  private static final Option<String> SCHEMA =
      Option.of(
              "schema",
              OptionType.NAME,
              "For a database server: the schema of the state's tables, which on MySQL is a"
                  + " database.")
          .orElse("tidemark");

  private final String name;
  private final Function<String, StateDialect> dialect;

  private ServerStateStoreFactory(String name, Function<String, StateDialect> dialect) {
    this.name = name;
    this.dialect = dialect;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<Option<?>> options() {
    return List.of(StateSpec.CONNECTION, SCHEMA);
  }

  @Override
  public List<Option<?>> requiredOptions() {
    return List.of(StateSpec.CONNECTION);
  }

  @Override
  public StateStore open(StateSpec spec, String project, Supplier<JdbcLink> links) {
    RetrySettings retry = RetrySettings.of(requireNonNull(spec.connection()));
    return open(spec.options().get(SCHEMA), retry, project, links);
  }

  StateStore open(String schema, RetrySettings retry, String project, Supplier<JdbcLink> links) {
    return new JdbcStateStore(
        new ServerStateDatabase(dialect.apply(schema), links, retry, project), project);
  }

  /** State in PostgreSQL. */
  public static final class Postgres extends ServerStateStoreFactory {
    public Postgres() {
      super("postgres", PostgresStateDialect::new);
    }
  }

  /** State in MySQL or MariaDB. */
  public static final class MySql extends ServerStateStoreFactory {
    public MySql() {
      super("mysql", MySqlStateDialect::new);
    }
  }

  /** State in SQL Server. */
  public static final class SqlServer extends ServerStateStoreFactory {
    public SqlServer() {
      super("sqlserver", SqlServerStateDialect::new);
    }
  }
}
