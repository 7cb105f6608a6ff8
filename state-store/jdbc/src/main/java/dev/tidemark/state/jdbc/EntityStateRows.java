package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Reads and writes one entity's rows in one table. A {@code suffix} extends the WHERE clause. */
record EntityStateRows(StateTables tables, String table, String project, String key) {
  List<List<String>> select(Connection connection, String columns, String suffix, Object... values)
      throws SQLException {
    return run(
        connection, "SELECT " + columns + " FROM " + name() + where(suffix), withKey(values));
  }

  List<List<String>> delete(Connection connection, String suffix, Object... values)
      throws SQLException {
    return run(connection, "DELETE FROM " + name() + where(suffix), withKey(values));
  }

  /** Inserts a row. {@code values} are the columns after the project and the key. */
  void insert(Connection connection, Object... values) throws SQLException {
    String placeholders = "?, ?" + ", ?".repeat(values.length);
    run(connection, "INSERT INTO " + name() + " VALUES (" + placeholders + ")", withKey(values));
  }

  void update(Connection connection, String column, String text, String suffix, Object... values)
      throws SQLException {
    Object[] parameters = Stream.concat(Stream.of(text), Stream.of(withKey(values))).toArray();
    run(connection, "UPDATE " + name() + " SET " + column + " = ?" + where(suffix), parameters);
  }

  /** Updates or inserts the row with this id. The caller must be its only writer. */
  void put(Connection connection, String idColumn, Object id, String column, String text)
      throws SQLException {
    String suffix = " AND " + idColumn + " = ?";
    if (select(connection, idColumn, suffix, id).isEmpty()) {
      insert(connection, id, text);
    } else {
      update(connection, column, text, suffix, id);
    }
  }

  private String name() {
    return tables.table(table);
  }

  private static String where(String suffix) {
    return " WHERE project = ? AND \"key\" = ?" + suffix;
  }

  private Object[] withKey(Object... values) {
    return Stream.concat(Stream.of(tables.stored(project), tables.stored(key)), Stream.of(values))
        .toArray();
  }
}
