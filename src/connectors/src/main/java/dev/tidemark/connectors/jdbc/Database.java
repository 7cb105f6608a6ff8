package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.problem.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** How to reach one database, and how to read its errors. */
public interface Database {
  /** The settings of a connection. Secrets are looked up here, by whoever connects. */
  JdbcIO.DataSourceConfiguration configuration();

  /**
   * Other settings to try after a failure to connect, as when a server turns out to have no TLS.
   */
  default Optional<Database> fallback(SQLException e) {
    return Optional.empty();
  }

  /** Whether a connection holds nothing of the session that had it, and is worth keeping. */
  default boolean isReusable(Connection connection) {
    return false;
  }

  /** Runs a statement to its end, and returns how many rows it changed. */
  default long execute(Statement statement, String sql) throws SQLException {
    return statement.execute(sql) ? 0 : Math.max(0, statement.getLargeUpdateCount());
  }

  /** Explains a failure to connect. It must not show the password. */
  Problem refused(SQLException e);

  /** Whether the same statement could succeed later, with nothing changed by the user. */
  boolean isTransient(SQLException e);

  /** The database's own words, on one line. */
  String reason(SQLException e);
}
