package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads the columns and indexes of a table from the server. Table names are passed quoted. */
final class MySqlCatalog {
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);

  /** An index, with its columns in order. A part that is an expression has an empty name. */
  record TableIndex(String name, boolean isUnique, List<String> columns) {}

  private MySqlCatalog() {}

  /** The columns on which the user has a grant, or none if the table does not exist. */
  static List<MySqlColumn> columns(JdbcSession session, String table) {
    List<List<String>> rows = showColumns(session, table);
    List<String> json = jsonColumns(session, table, rows);
    List<MySqlColumn> columns = new ArrayList<>();
    for (List<String> row : rows) {
      String name = row.get(0);
      String type = json.contains(name) ? "json" : MySqlTypes.normalise(row.get(1), row.get(2));
      columns.add(
          new MySqlColumn(
              name,
              MySqlTypes.withComment(type, row.get(8)),
              row.get(3).equals("NO"),
              row.get(6).contains("auto_increment"),
              row.get(6).matches("(VIRTUAL|STORED|PERSISTENT).*")));
    }
    return columns;
  }

  /** Whether a column is MariaDB's {@code year(2)}. {@link MySqlColumn#type} omits the width. */
  static boolean isTwoDigitYear(JdbcSession session, String table, String column) {
    return showColumns(session, table).stream()
        .anyMatch(row -> row.get(0).equals(column) && row.get(1).startsWith("year(2)"));
  }

  /** Each row has Field, Type, Collation, Null, Key, Default, Extra, Privileges and Comment. */
  private static List<List<String>> showColumns(JdbcSession session, String table) {
    String query = "SHOW FULL COLUMNS FROM " + table;
    return OptionalQueries.unless(NO_SUCH_TABLE, () -> session.rows(query)).orElse(List.of());
  }

  /** MariaDB lists a json column as longtext. Only the metadata of a result shows its real type. */
  private static List<String> jsonColumns(
      JdbcSession session, String table, List<List<String>> rows) {
    String candidates =
        rows.stream()
            .filter(row -> row.get(1).equals("longtext") && row.get(2).equals("utf8mb4_bin"))
            .map(row -> MySqlDialect.backticks(row.get(0)))
            .collect(joining(", "));
    if (candidates.isEmpty()) {
      return List.of();
    }
    return resultColumns(session, "SELECT " + candidates + " FROM " + table).stream()
        .filter(column -> column.type().equals("json"))
        .map(MySqlColumn::name)
        .toList();
  }

  /** The columns of a query, as the metadata of an empty result describes them. */
  static List<MySqlColumn> resultColumns(JdbcSession session, String query) {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(query + " LIMIT 0")) {
      ResultSetMetaData metadata = result.getMetaData();
      List<MySqlColumn> columns = new ArrayList<>();
      for (int i = 1; i <= metadata.getColumnCount(); i++) {
        String type = metadata.getColumnTypeName(i).toLowerCase(Locale.ROOT);
        if (type.startsWith("decimal")) {
          // The driver sometimes counts the sign and the point as digits. A wider type is harmless.
          int scale = metadata.getScale(i);
          type = "decimal(" + Math.max(metadata.getPrecision(i), scale) + "," + scale + ")";
        } else if (type.equals("bit")) {
          type = "bit(" + metadata.getPrecision(i) + ")";
        }
        columns.add(new MySqlColumn(metadata.getColumnLabel(i), type, false, false, false));
      }
      return columns;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  static List<TableIndex> indexes(JdbcSession session, String table) {
    Map<String, TableIndex> indexes = new LinkedHashMap<>();
    // Each row has Table, Non_unique, Key_name, Seq_in_index and Column_name, in index order.
    for (List<String> row : session.rows("SHOW INDEX FROM " + table)) {
      TableIndex empty = new TableIndex(row.get(2), row.get(1).equals("0"), new ArrayList<>());
      indexes.computeIfAbsent(empty.name(), name -> empty).columns().add(row.get(4));
    }
    return List.copyOf(indexes.values());
  }

  static List<String> primaryKey(List<TableIndex> indexes) {
    return indexes.stream()
        .filter(index -> index.name().equals("PRIMARY"))
        .flatMap(index -> index.columns().stream())
        .toList();
  }
}
