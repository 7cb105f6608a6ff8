package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.SupportsDiscovery.Table;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Lists the tables of a database with a query of its catalog. */
public class JdbcCatalog implements SupportsDiscovery.Catalog {
  protected final JdbcSession session;
  private final String defaultSchema;
  private final String query;

  /** {@code query} returns each table's schema, its name, and 1 if its primary key is unique. */
  public JdbcCatalog(Database database, String defaultSchema, String query) {
    session = JdbcSession.open(database);
    this.defaultSchema = defaultSchema;
    this.query = query;
  }

  @Override
  public List<Table> tables() {
    return session.list(
        query, row -> table(row.get(0), row.get(1), defaultSchema, row.get(2).equals("1")));
  }

  protected Table table(String schema, String name, String usualSchema, boolean hasUniqueKey) {
    return new Table(
        schema,
        name,
        new TableName(schema, name).entity(),
        schema.equals(usualSchema),
        hasUniqueKey);
  }

  /** Returns the parts of the table's qualified name. The caller skips empty parts. */
  protected Stream<String> nameParts(Table table) throws SQLException {
    return Stream.of(table.schema(), table.name());
  }

  /** An empty query shows whether the user may read the table, and which columns are NOT NULL. */
  @Override
  public Set<String> requiredColumns(Table table) {
    try (Statement statement = session.connection().createStatement();
        ResultSet none =
            statement.executeQuery("SELECT * FROM " + sqlName(table) + " WHERE 1 = 0")) {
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
      String reason = problem.what().replaceFirst("^[^:]*: ", "");
      Problem unreadable = new Problem(ErrorCode.READ_FAILED, reason, problem.fix());
      throw new TidemarkException(problem.code() == ErrorCode.UNAVAILABLE ? problem : unreadable)
          .because(e);
    }
  }

  /** Groups rows that have an index's name, 1 if it is unique, and one of its columns, in order. */
  public static List<TableConstraints.Index> indexesOf(List<List<String>> rows) {
    Map<String, TableConstraints.Index> indexes = new LinkedHashMap<>();
    for (List<String> row : rows) {
      indexes
          .computeIfAbsent(
              row.get(0),
              name -> new TableConstraints.Index(new ArrayList<>(), row.get(1).equals("1")))
          .columns()
          .add(row.get(2));
    }
    return indexes.values().stream()
        .filter(index -> !index.columns().contains(""))
        .distinct()
        .toList();
  }

  private String sqlName(Table table) throws SQLException {
    String quote = session.connection().getMetaData().getIdentifierQuoteString().strip();
    return nameParts(table)
        .filter(part -> !part.isEmpty())
        .map(part -> quote + part.replace(quote, quote + quote) + quote)
        .collect(joining("."));
  }

  @Override
  public void close() {
    session.close();
  }
}
