package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows that one entity has in one table, in SQL that every database takes. Each {@code more}
 * continues the WHERE clause that picks them.
 */
record EntityStateRows(StateTables tableSet, String table, String project, String key) {
  List<List<String>> select(Connection connection, String columns, String more, Object... values)
      throws SQLException {
    return run(connection, "SELECT " + columns + " FROM " + name() + where(more), withKey(values));
  }

  List<List<String>> delete(Connection connection, String more, Object... values)
      throws SQLException {
    return run(connection, "DELETE FROM " + name() + where(more), withKey(values));
  }

  /** Adds a row, of which {@code values} are the columns after the key. */
  void insert(Connection connection, Object... values) throws SQLException {
    String placeholders = "?, ?" + ", ?".repeat(values.length);
    run(connection, "INSERT INTO " + name() + " VALUES (" + placeholders + ")", withKey(values));
  }

  void update(Connection connection, String column, String text, String more, Object... values)
      throws SQLException {
    Object[] parameters = Stream.concat(Stream.of(text), Stream.of(withKey(values))).toArray();
    run(connection, "UPDATE " + name() + " SET " + column + " = ?" + where(more), parameters);
  }

  /** Sets the text of the row with this id, which nobody else is writing, or adds that row. */
  void put(Connection connection, String idColumn, Object id, String column, String text)
      throws SQLException {
    String more = " AND " + idColumn + " = ?";
    if (select(connection, idColumn, more, id).isEmpty()) {
      insert(connection, id, text);
    } else {
      update(connection, column, text, more, id);
    }
  }

  private String name() {
    return tableSet.table(table);
  }

  private static String where(String more) {
    return " WHERE project = ? AND \"key\" = ?" + more;
  }

  private Object[] withKey(Object... values) {
    return Stream.concat(
            Stream.of(tableSet.stored(project), tableSet.stored(key)), Stream.of(values))
        .toArray();
  }
}
