package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.problem.Problem;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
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

  /**
   * How long to pause before logging in again after this failure, as for a database that is waking
   * up. Attempts count from 1. With no pause, the failure is reported.
   */
  default Optional<Duration> pauseAfterLogin(SQLException e, int attempt) {
    return Optional.empty();
  }

  /** Throws if a new connection must not be used, as when it should be encrypted and is not. */
  default void checkLogin(Connection connection) throws SQLException {}

  /** How long to wait for the server. A database inside this process has no timeouts. */
  default Timeouts timeouts() {
    return Timeouts.NONE;
  }

  /** Whether the driver was given {@link WatchedSocketFactory}. If not, its calls are timed. */
  default boolean usesWatchedSockets() {
    return false;
  }

  /** How to ask the server why a connection is silent, if it can tell. */
  default Optional<SessionInspector> inspector() {
    return Optional.empty();
  }

  /** The settings of the second connection, on which {@link #inspector} asks. */
  default Database forInspection() {
    return this;
  }

  /** How to run this statement, if its wait for a lock would hold up the table's readers. */
  default Optional<ShortLockWait> shortLockWait(String sql) {
    return Optional.empty();
  }

  /** Whether the server gave up waiting for a lock. */
  default boolean isLockTimeout(SQLException e) {
    return false;
  }

  /** Whether the server ended a statement at its time limit. */
  default boolean isCommandTimeout(SQLException e) {
    return e instanceof SQLTimeoutException;
  }

  /**
   * Starts a transaction, if none is open and this database keeps its settings in transactions.
   * Returns whether it started one.
   */
  default boolean beginForSettings(Connection connection) throws SQLException {
    return false;
  }

  /** Whether the connection's isolation level may be set. A pooler would pass it on to others. */
  default boolean mayChangeIsolation() {
    return true;
  }

  /** Whether a connection holds nothing of the session that had it, and is worth keeping. */
  default boolean isReusable(Connection connection) {
    return false;
  }

  /** Runs a statement to its end, and returns how many rows it changed. */
  default long execute(Statement statement, String sql) throws SQLException {
    return statement.execute(sql) ? 0 : Math.max(0, statement.getLargeUpdateCount());
  }

  /** Runs a query. */
  default ResultSet query(Statement statement, String sql) throws SQLException {
    return statement.executeQuery(sql);
  }

  /** The fix for a failed statement, if the error tells more than that a read or write failed. */
  default Optional<String> advice(SQLException e) {
    return Optional.empty();
  }

  /** Explains a failure to connect. It must not show the password. */
  Problem refused(SQLException e);

  /** Whether the same statement could succeed later, with nothing changed by the user. */
  boolean isTransient(SQLException e);

  /** The database's own words, on one line. */
  String reason(SQLException e);
}
