package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.Strings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * Looks a session up in {@code sys.dm_exec_sessions}. Without VIEW SERVER STATE, or VIEW DATABASE
 * STATE on Azure, that view shows only the session that asks.
 */
final class SqlServerSessionInspector implements SessionInspector {
  private static final long UNKNOWN = 0;

  /** The server gives a session's number to the next login, so the login time is part of the id. */
  private static final String ID =
      "DATEDIFF_BIG(millisecond, '2020-01-01T00:00:00', s.login_time) * 65536 + s.session_id";

  private static final String ACTIVITY =
      """
      SELECT r.session_id, r.wait_type, b.session_id, b.login_name, b.program_name, b.status
      FROM sys.dm_exec_sessions s
      LEFT JOIN sys.dm_exec_requests r ON r.session_id = s.session_id
      LEFT JOIN sys.dm_exec_sessions b
        ON b.session_id = r.blocking_session_id AND b.session_id <> s.session_id
      WHERE
      """;

  @Override
  public long idOf(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT " + ID + " FROM sys.dm_exec_sessions s WHERE s.session_id = @@SPID")) {
      return result.next() ? result.getLong(1) : UNKNOWN;
    } catch (SQLException e) {
      // Some servers that speak T-SQL lack the view, and can still be read.
      if (connection.isClosed() || SqlServerErrors.isTransient(e)) {
        throw e;
      }
      return UNKNOWN;
    }
  }

  @Override
  public Activity inspect(JdbcSession second, long id) {
    if (id == UNKNOWN) {
      return new Unknown();
    }
    List<List<String>> found = second.rows(ACTIVITY + ID + " = " + id);
    if (found.isEmpty()) {
      boolean seesOthers = second.number("SELECT count(*) FROM sys.dm_exec_sessions") > 1;
      return seesOthers ? new NotWorking() : new Unknown();
    }
    List<String> row = found.get(0);
    if (row.get(0).isEmpty() || row.get(1).equals("ASYNC_NETWORK_IO")) {
      return new NotWorking();
    }
    return row.get(2).isEmpty()
        ? new Working()
        : new Blocked(
            Strings.format(
                "session %s (login %s, application %s, %s)",
                row.get(2), row.get(3), row.get(4), row.get(5)),
            "KILL " + row.get(2));
  }

  @Override
  public void terminate(JdbcSession second, long id) {
    second
        .first("SELECT s.session_id FROM sys.dm_exec_sessions s WHERE " + ID + " = " + id)
        .ifPresent(session -> second.execute("KILL " + session));
  }
}
