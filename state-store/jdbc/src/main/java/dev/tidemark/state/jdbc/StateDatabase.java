package dev.tidemark.state.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.state.StateStore;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The database of a {@link JdbcStateStore}. Its tables are created atomically. */
abstract class StateDatabase implements AutoCloseable {
  /** Work on an open connection, which may be done again if the connection is lost. */
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  private final StateTables tables;

  StateDatabase(StateTables tables) {
    this.tables = tables;
  }

  final StateTables tables() {
    return tables;
  }

  /** The work's result, or nothing if the tables are not there yet. */
  abstract <T> Optional<T> read(Work<T> work);

  /** Does work in a transaction that no other write of the project overlaps. */
  abstract <T> T write(Work<T> work);

  abstract StateStore.Lease lease(String key, String holder);

  @Override
  public abstract void close();

  /** Runs a statement, and returns any rows that it gives. */
  static List<List<String>> run(Connection connection, String sql, Object... parameters)
      throws SQLException {
    if (parameters.length == 0) {
      // SQL Server runs a prepared statement as a procedure, whose end would undo a SET or BEGIN.
      try (Statement statement = connection.createStatement()) {
        return statement.execute(sql) ? rows(statement) : List.of();
      }
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement.execute() ? rows(statement) : List.of();
    }
  }

  private static List<List<String>> rows(Statement statement) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = statement.getResultSet()) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
    }
    return rows;
  }
}
