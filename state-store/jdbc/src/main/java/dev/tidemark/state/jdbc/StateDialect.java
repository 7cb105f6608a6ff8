package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import dev.tidemark.spi.JdbcLink;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;

/** What differs between the servers that keep state. Each instance stands for one schema. */
interface StateDialect {
  /** How long to wait for a lock, on servers that need a limit. */
  int LOCK_WAIT_SECONDS = 120;

  String name();

  StateTables tables();

  /** Configures a new connection, so that the server's defaults do not matter. */
  void prepare(Connection connection) throws SQLException;

  /** Whether a statement failed because its table, or that table's schema, is not there. */
  boolean isMissing(SQLException e);

  /** Whether any of our tables exists. Throws if the user may not read such a table. */
  default boolean hasAnyTable(Connection connection) throws SQLException {
    // A catalog may hide the tables that a user has no grant on.
    for (String table : StateTables.TABLES) {
      try {
        run(connection, "SELECT 1 FROM " + tables().table(table) + " WHERE 1 = 0");
        return true;
      } catch (SQLException e) {
        if (!isMissing(e)) {
          throw e;
        }
      }
    }
    return false;
  }

  /** Creates the schema if needed, and all the tables atomically. The caller holds a lock. */
  void create(Connection connection, String project) throws SQLException;

  String begin();

  /**
   * Does work while no other session has this lock.
   *
   * @param atomic whether the work needs a transaction around it
   */
  default <T> T whileLocked(JdbcLink link, long lock, boolean atomic, StateDatabase.Work<T> work)
      throws SQLException {
    Connection connection = link.connection();
    if (!lock(connection, lock, true)) {
      throw new SQLTransientException("another run is in the middle of a write");
    }
    if (atomic) {
      run(connection, begin());
    }
    T result = work.run(connection);
    if (atomic) {
      run(connection, "COMMIT");
    }
    try {
      unlock(connection, lock);
    } catch (SQLException lost) {
      // The work is committed, and closing the connection releases the lock.
      link.close();
    }
    return result;
  }

  /** Takes a lock that ends with the session, and returns whether that succeeded. */
  boolean lock(Connection connection, long lock, boolean wait) throws SQLException;

  void unlock(Connection connection, long lock) throws SQLException;
}
