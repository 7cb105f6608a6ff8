package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.problem.TidemarkException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A column as the server describes it.
 *
 * @param type with its collation and our tag, as {@link MySqlTypes} spells it
 */
record MySqlColumn(
    String name, String type, boolean notNull, boolean autoIncrement, boolean isGenerated) {
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);

  /**
   * A table's columns, or none if it does not exist. The server decides whether letter case
   * matters.
   */
  static List<MySqlColumn> ofTable(JdbcSession session, String quotedName) {
    // Field, Type, Collation, Null, Key, Default, Extra, Privileges, Comment; only of the columns
    // that the user has a grant on.
    List<List<String>> columns;
    try {
      columns = session.rows("SHOW FULL COLUMNS FROM " + quotedName);
    } catch (TidemarkException e) {
      if (e.getCause() instanceof SQLException cause
          && NO_SUCH_TABLE.contains(cause.getErrorCode())) {
        return List.of();
      }
      throw e;
    }
    // MariaDB's json is longtext with a check, which only a result's metadata shows.
    String texts =
        columns.stream()
            .filter(row -> row.get(1).equals("longtext") && row.get(2).equals("utf8mb4_bin"))
            .map(row -> MySqlDialect.backticks(row.get(0)))
            .collect(joining(", "));
    List<String> json =
        texts.isEmpty()
            ? List.of()
            : ofResult(session, "SELECT " + texts + " FROM " + quotedName).stream()
                .filter(column -> column.type().equals("json"))
                .map(MySqlColumn::name)
                .toList();
    return columns.stream()
        .map(
            row -> {
              String type =
                  json.contains(row.get(0)) ? "json" : MySqlTypes.spell(row.get(1), row.get(2));
              return new MySqlColumn(
                  row.get(0),
                  MySqlTypes.withComment(type, row.get(8)),
                  row.get(3).equals("NO"),
                  row.get(6).contains("auto_increment"),
                  row.get(6).matches("(VIRTUAL|STORED|PERSISTENT).*"));
            })
        .toList();
  }

  /** Whether the server stores a value of its own in place of NULL. */
  boolean replacesNull() {
    return autoIncrement || (notNull && type.startsWith("timestamp"));
  }

  /** The columns of anything to select from, as far as a result's metadata tells. It is not run. */
  static List<MySqlColumn> ofQuery(JdbcSession session, String relation) {
    return ofResult(session, "SELECT * FROM " + relation);
  }

  private static List<MySqlColumn> ofResult(JdbcSession session, String query) {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(query + " LIMIT 0")) {
      ResultSetMetaData columns = result.getMetaData();
      List<MySqlColumn> found = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        String type = columns.getColumnTypeName(i).toLowerCase(Locale.ROOT);
        if (type.startsWith("decimal")) {
          // The driver counts the sign and the point among the digits of some results, which only
          // leaves room to spare.
          type =
              "decimal("
                  + Math.max(columns.getPrecision(i), columns.getScale(i))
                  + ","
                  + columns.getScale(i)
                  + ")";
        } else if (type.equals("bit")) {
          type = "bit(" + columns.getPrecision(i) + ")";
        }
        found.add(new MySqlColumn(columns.getColumnLabel(i), type, false, false, false));
      }
      return found;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
