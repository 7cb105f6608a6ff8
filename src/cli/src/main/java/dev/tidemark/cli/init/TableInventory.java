package dev.tidemark.cli.init;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.connectors.duckdb.DuckDbConnector;
import dev.tidemark.connectors.generic.GenericConnector;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.mysql.MySqlConnector;
import dev.tidemark.connectors.postgres.PostgresConnector;
import dev.tidemark.connectors.sqlite.SqliteConnector;
import dev.tidemark.connectors.sqlserver.SqlServerConnector;
import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.core.type.Schema;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of a database that its user can read, as the connector's own source sees them. */
final class TableInventory implements AutoCloseable {
  /**
   * One table.
   *
   * @param schema empty for the database's default one
   * @param key empty unless it tells all the rows that a read gives apart
   * @param required the columns that are known to hold no NULL
   */
  record Found(
      String schema,
      String name,
      String entity,
      Schema columns,
      List<String> key,
      Set<String> required) {}

  /**
   * @param unique whether its primary key covers all that a read gives
   */
  private record Listed(String schema, String name, boolean unique) {}

  /** A read of a table includes those that inherit from it, whose keys may repeat its own. */
  private static final String POSTGRES =
      """
      SELECT nspname, relname, (relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid))::int
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'\
      """;

  private static final String MYSQL =
      "SELECT '', table_name, 1 FROM information_schema.tables WHERE table_schema = database() AND"
          + " table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";
  private static final String SQL_SERVER =
      "SELECT TABLE_SCHEMA, TABLE_NAME, 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_TYPE = 'BASE"
          + " TABLE' AND OBJECTPROPERTY(OBJECT_ID(QUOTENAME(TABLE_SCHEMA) + '.' +"
          + " QUOTENAME(TABLE_NAME)), 'IsMSShipped') = 0";
  private static final String SQLITE =
      "SELECT '', name, 1 FROM pragma_table_list WHERE schema = 'main' AND type IN ('table',"
          + " 'virtual') AND name NOT GLOB 'sqlite_*'";
  private static final String DUCKDB =
      "SELECT schema_name, table_name, 1 FROM duckdb_tables() WHERE database_name ="
          + " current_database()";
  private static final Pattern CATALOG_SCHEMA =
      Pattern.compile("(?i)information_schema|pg_catalog|sys|system|sysibm\\w*|syscat");

  private final ConnectionSpec connection;
  private final JdbcSession session;
  private final List<Problem> warnings = new ArrayList<>();
  private String defaultSchema = "";

  TableInventory(ConnectionSpec connection) {
    this.connection = connection;
    session =
        switch (connection.connector()) {
          case "postgres" -> PostgresConnector.session(connection);
          case "mysql" -> MySqlConnector.session(connection);

          case "sqlserver" -> SqlServerConnector.session(connection);
          case "sqlite" -> SqliteConnector.session(connection);
          case "duckdb" -> DuckDbConnector.session(connection);
          default -> GenericConnector.session(connection);
        };
  }

  /** Looks at each table of these schemas, or of all. {@code progress} hears of each one first. */
  List<Found> survey(List<String> schemas, Consumer<String> progress) {
    List<Listed> tables =
        list().stream()
            .filter(table -> schemas.isEmpty() || schemas.contains(table.schema()))
            .filter(table -> !Identifiers.fold(table.name()).startsWith("tidemark_"))
            .sorted(
                Comparator.comparing((Listed table) -> !table.schema().equals(defaultSchema))
                    .thenComparing(Listed::schema)
                    .thenComparing(Listed::name))
            .toList();
    List<Found> found = new ArrayList<>();
    for (Listed table : tables) {
      String entity =
          connection.connector().equals("sqlite")
              ? table.name().replaceFirst("^(?=main\\.)", "main.")
              : entity(table.schema(), table.name());
      progress.accept(entity);
      try {
        found.add(describe(table, entity));
      } catch (TidemarkException e) {
        if (e.problem().code() == ErrorCode.UNAVAILABLE
            || e.problem().code() == ErrorCode.CONNECTION_FAILED) {
          throw e;
        }
        warnings.add(
            new Problem(
                ErrorCode.TABLES_LEFT_OUT,
                "the table " + Problem.show(entity) + " is left out: " + e.problem().what(),
                null,
                "if you need it, make it readable by this user and add a pipeline for it"));
      }
    }
    return found;
  }

  List<Problem> warnings() {
    return warnings;
  }

  /** The name that {@link TableName#parse} takes apart into these. */
  static String entity(String schema, String table) {
    UnaryOperator<String> part =
        name ->
            name.isBlank() || name.contains(".") || name.contains("\"")
                ? Identifiers.quote(name)
                : name;
    return (schema.isEmpty() ? "" : part.apply(schema) + ".") + part.apply(table);
  }

  private List<Listed> list() {
    return switch (connection.connector()) {
      case "postgres" -> list(POSTGRES, "public");
      case "mysql" -> list(MYSQL, "");
      case "sqlserver" -> list(SQL_SERVER, "dbo");
      case "sqlite" -> list(SQLITE, "");
      case "duckdb" -> list(DUCKDB, "main");
      default -> listByDriver();
    };
  }

  private List<Listed> list(String sql, String usualSchema) {
    defaultSchema = usualSchema;
    return session.rows(sql).stream()
        .map(row -> new Listed(row.get(0), row.get(1), row.get(2).equals("1")))
        .toList();
  }

  private List<Listed> listByDriver() {
    Connection open = session.connection();
    List<Listed> tables = new ArrayList<>();
    try (ResultSet rows =
        open.getMetaData()
            .getTables(open.getCatalog(), null, "%", new String[] {"TABLE", "BASE TABLE"})) {
      while (rows.next()) {
        String schema = requireNonNullElse(rows.getString("TABLE_SCHEM"), "");
        if (!CATALOG_SCHEMA.matcher(schema).matches()) {
          tables.add(new Listed(schema, rows.getString("TABLE_NAME"), true));
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    }
    Set<String> schemas = tables.stream().map(Listed::schema).collect(Collectors.toSet());
    defaultSchema = schemas.size() == 1 ? tables.get(0).schema() : "";
    return tables;
  }

  private Found describe(Listed table, String entity) {
    Set<String> required = probe(table);
    ConnectorFactory connector = Connectors.of(connection);
    ReadSpec read =
        ReadSpec.of(
            connection,
            connector,
            entity,
            ConfigNode.Mapping.empty(connection.options().place()),
            inert -> {});
    try (Source source = connector.source(read)) {
      Source.Description description = source.describe();
      return new Found(
          table.schema().equals(defaultSchema) ? "" : table.schema(),
          table.name(),
          entity,
          description.columns(),
          table.unique() ? description.primaryKey() : List.of(),
          required);
    }
  }

  /** Reads no row, which shows whether the user may read them, and which columns are NOT NULL. */
  private Set<String> probe(Listed table) {
    try (Statement statement = session.connection().createStatement();
        ResultSet none =
            statement.executeQuery("SELECT * FROM " + relation(table) + " WHERE 1 = 0")) {
      ResultSetMetaData columns = none.getMetaData();
      if (columns.getColumnCount() == 0) {
        throw new SQLException("it has no columns");
      }
      Set<String> required = new HashSet<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        if (columns.isNullable(i) == ResultSetMetaData.columnNoNulls) {
          required.add(columns.getColumnName(i));
        }
      }
      return required;
    } catch (SQLException e) {
      Problem problem = session.explain(e).problem();
      throw new TidemarkException(
              problem.code() == ErrorCode.UNAVAILABLE
                  ? problem
                  : new Problem(
                      ErrorCode.READ_FAILED,
                      problem.what().replaceFirst("^[^:]*: ", ""),
                      null,
                      problem.fix()))
          .because(e);
    }
  }

  private String relation(Listed table) throws SQLException {
    String quote = session.connection().getMetaData().getIdentifierQuoteString().strip();
    // In DuckDB a schema that is named like its file could be taken for the file.
    String catalog =
        connection.connector().equals("duckdb") ? session.connection().getCatalog() : "";
    return Stream.of(catalog, table.schema(), table.name())
        .filter(part -> !part.isEmpty())
        .map(part -> quote + part.replace(quote, quote + quote) + quote)
        .collect(joining("."));
  }

  @Override
  public void close() {
    session.close();
  }
}
