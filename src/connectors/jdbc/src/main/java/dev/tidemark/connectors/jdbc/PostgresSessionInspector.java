package dev.tidemark.connectors.jdbc;

import dev.tidemark.connectors.jdbc.SessionInspector.Activity;
import dev.tidemark.connectors.jdbc.SessionInspector.Blocked;
import dev.tidemark.connectors.jdbc.SessionInspector.NotWorking;
import dev.tidemark.connectors.jdbc.SessionInspector.Working;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;

/**
 * Inspects a session in {@code pg_stat_activity}. Users need no grant to see their own sessions.
 */
public final class PostgresSessionInspector implements SessionInspector {
  private static final String OURS =
      "a.usename = session_user AND a.application_name = 'tidemark' AND a.pid <> pg_backend_pid()";

  /**
   * Most roles can see the user of another session, but not its state. A replication session is
   * always active, and waits for "Activity" when it has sent everything.
   */
  private static final String ACTIVITY =
      """
      SELECT (a.state = 'disabled' OR a.state = 'active' AND coalesce(a.wait_event_type, '') NOT IN ('Client', 'Activity'))::text,
        blocker.pid, concat_ws(', ', 'user ' || b.usename, 'application ' || nullif(b.application_name, ''),
          b.state, 'since ' || date_trunc('second', b.xact_start))
      FROM pg_stat_activity a
        LEFT JOIN LATERAL unnest(CASE a.wait_event_type WHEN 'Lock' THEN pg_blocking_pids(a.pid) END) AS blocker(pid) ON true
        LEFT JOIN pg_stat_activity b ON b.pid = blocker.pid
      WHERE %s ORDER BY blocker.pid IS NULL, 1 DESC, b.xact_start, blocker.pid LIMIT 1\
      """;

  /** Detects a pooler, which reports its own process id in place of the server's. */
  public static boolean isPooled(JdbcSession session) {
    long reported = session.call(PostgresSessionInspector::processId);
    return session.number("SELECT pg_backend_pid()") != reported;
  }

  private static long processId(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getBackendPID();
  }

  @Override
  public long idOf(Connection connection) throws SQLException {
    return processId(connection);
  }

  /** Behind a pooler, our session could be any Tidemark session of the same user. */
  @Override
  public Activity inspect(JdbcSession second, long id) {
    List<List<String>> found =
        second.rows(ACTIVITY.replace("%s", isPooled(second) ? OURS : "a.pid = " + id));
    if (found.isEmpty() || !found.get(0).get(0).equals("true")) {
      return new NotWorking();
    }
    String blocker = found.get(0).get(1);
    return switch (blocker) {
      case "" -> new Working();
      case "0" -> new Blocked("a prepared transaction, which pg_prepared_xacts lists", "");
      default ->
          new Blocked(
              "process " + blocker + " (" + found.get(0).get(2) + ")",
              "SELECT pg_terminate_backend(" + blocker + ")");
    };
  }

  @Override
  public void terminate(JdbcSession second, long id) {
    if (!isPooled(second)) {
      second.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity a WHERE pid = "
              + id
              + " AND "
              + OURS);
    }
  }
}
