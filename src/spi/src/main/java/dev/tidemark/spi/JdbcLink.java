package dev.tidemark.spi;

import dev.tidemark.spi.problem.TidemarkException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** One JDBC connection to a server, which is opened on first use. */
public interface JdbcLink extends AutoCloseable {
  /** The connection. A failure to connect is thrown as a {@link TidemarkException}. */
  Connection connection();

  /** Starts a transaction at READ COMMITTED, with the timeouts of the connection's settings. */
  default void beginWithTimeouts() throws SQLException {
    try (Statement statement = connection().createStatement()) {
      statement.execute("START TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
  }

  /** Whether a pooler gives the server's connection to other clients between transactions. */
  default boolean isPooled() {
    return false;
  }

  @Override
  void close();
}
