package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.problem.Problem;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;

/** Says how to connect to one database, and how to interpret its errors. */
public interface Database {
  /** Returns the way to connect. Secrets are looked up here, in the process that connects. */
  DatabaseLogin login();

  /** Returns other settings to try after a failed login, for example without TLS. */
  default Optional<Database> fallback(SQLException e) {
    return Optional.empty();
  }

  /**
   * Returns the pause before the next login, for example while a database wakes up. If empty, the
   * failure is reported. Attempts count from 1.
   */
  default Optional<Duration> pauseAfterLogin(SQLException e, int attempt) {
    return Optional.empty();
  }

  /** Sets a new connection up, or throws if it must not be used, as when it is not encrypted. */
  default void checkLogin(Connection connection) throws SQLException {}

  /** How long to wait for the server. A database inside this process has no timeouts. */
  default Timeouts timeouts() {
    return Timeouts.NONE;
  }

  /** Whether the driver was given {@link WatchedSocketFactory}. If not, its calls are timed. */
  default boolean usesWatchedSockets() {
    return false;
  }

  /** Returns the way to ask the server why a connection is silent, if there is a way. */
  default Optional<SessionInspector> inspector() {
    return Optional.empty();
  }

  /** Returns the settings of the second connection, which the {@link #inspector} uses. */
  default Database forInspection() {
    return this;
  }

  /** Returns a way to retry the statement, if its lock wait would block the table's readers. */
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
   * Starts a transaction if none is open and this database applies its settings per transaction.
   * Returns whether a transaction was started.
   */
  default boolean beginForSettings(Connection connection) throws SQLException {
    return false;
  }

  /** Whether the isolation level may be set. A pooler would pass the level on to other clients. */
  default boolean mayChangeIsolation() {
    return true;
  }

  /** Whether the connection holds no session state, so that another session can reuse it. */
  default boolean isReusable(Connection connection) {
    return false;
  }

  /** Runs a statement to its end, and returns how many rows it changed. */
  default long execute(Statement statement, String sql) throws SQLException {
    return statement.execute(sql) ? 0 : Math.max(0, statement.getLargeUpdateCount());
  }

  default ResultSet query(Statement statement, String sql) throws SQLException {
    return statement.executeQuery(sql);
  }

  /** Runs a query whose result depends on none of the settings that {@link #query} may apply. */
  default ResultSet queryCatalog(Statement statement, String sql) throws SQLException {
    return query(statement, sql);
  }

  /** Returns a specific fix for a failed statement, if the error suggests one. */
  default Optional<String> advice(SQLException e) {
    return Optional.empty();
  }

  /** Explains a failure to connect. It must not show the password. */
  Problem connectFailure(SQLException e);

  /** Whether the same statement could succeed later, with nothing changed by the user. */
  boolean isTransient(SQLException e);

  /** Returns the database's error message, on one line. */
  String reason(SQLException e);
}
