package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.type.Identifiers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Keeps state in a schema of PostgreSQL, and uses advisory locks. */
record PostgresStateDialect(String name) implements StateDialect {
  @Override
  public StateTables tables() {
    return StateTables.unbounded(StateTables.prefixIn(name));
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    // Nothing is set, because a pooler would pass the session's settings to its next client.
  }

  @Override
  public boolean isMissing(SQLException e) {
    return "42P01".equals(e.getSQLState());
  }

  @Override
  public boolean hasAnyTable(Connection connection) throws SQLException {
    String sql = "SELECT 1 FROM pg_tables WHERE schemaname = ?::name AND tablename ~ ?";
    String pattern = "^tidemark_(" + String.join("|", StateTables.TABLES) + ")$";
    return !run(connection, sql, name, pattern).isEmpty();
  }

  @Override
  public void create(Connection connection, String project) throws SQLException {
    if (run(connection, "SELECT 1 FROM pg_namespace WHERE nspname = ?::name", name).isEmpty()) {
      run(connection, "CREATE SCHEMA " + Identifiers.quote(name));
    }
    tables().create(connection, project, "");
  }

  @Override
  public String begin() {
    return "BEGIN ISOLATION LEVEL READ COMMITTED";
  }

  /** The lock ends with the transaction, so it is safe behind a pooler. */
  @Override
  public <T> T whileLocked(JdbcLink link, long lock, boolean atomic, StateDatabase.Work<T> work)
      throws SQLException {
    link.beginWithTimeouts();
    run(link.connection(), "SELECT pg_advisory_xact_lock(?)", lock);
    T result = work.run(link.connection());
    run(link.connection(), "COMMIT");
    return result;
  }

  /** A session with a lock ends after a minute of silence, in case its machine has died. */
  @Override
  public boolean lock(Connection connection, long lock, boolean wait) throws SQLException {
    run(
        connection,
        "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count ="
            + " 3; SELECT set_config(name, '60000', false) FROM pg_settings WHERE name ="
            + " 'idle_session_timeout'");
    String sql = wait ? "SELECT pg_advisory_lock(?)" : "SELECT 1 WHERE pg_try_advisory_lock(?)";
    return !run(connection, sql, lock).isEmpty();
  }

  @Override
  public void unlock(Connection connection, long lock) throws SQLException {
    run(connection, "SELECT pg_advisory_unlock(?)", lock);
  }

  /** Names the session. Every user can read that name, and it ends with the session. */
  static void nameSession(Connection connection, String holder) throws SQLException {
    run(connection, "SELECT set_config('application_name', ?, false)", holder);
  }

  /** The name of the session that holds a lock, as one row, or no row if the lock is free. */
  static List<List<String>> holderOf(Connection connection, long lock) throws SQLException {
    return run(
        connection,
        "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype ="
            + " 'advisory' AND granted AND datname = current_database() AND (classid::bigint << 32"
            + " | objid::bigint) = ?",
        lock);
  }
}
