package dev.tidemark.state.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** One connection to a server. */
public interface JdbcLink extends AutoCloseable {
  /** Connects if it has not yet, and explains a failure as a {@link TidemarkException}. */
  Connection connection();

  /** Starts a PostgreSQL transaction at READ COMMITTED, with the connection's timeouts. */
  default void beginWithTimeouts() throws SQLException {
    StateDatabase.run(connection(), "BEGIN ISOLATION LEVEL READ COMMITTED");
  }

  /** Whether a pooler gives PostgreSQL's connection to other clients between transactions. */
  default boolean isPooled() {
    return false;
  }

  @Override
  void close();
}
