package dev.tidemark.connectors.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * Asks a server, over a second connection, why one of our connections is silent. The answer
 * distinguishes a slow statement, a lock wait and a network that has stopped passing data.
 */
public interface SessionInspector {
  /** What the server says about a session. */
  sealed interface Activity {}

  /** The session is running a statement. */
  record Working() implements Activity {}

  /** The server can be reached, but does not show what the session is doing. */
  record Unknown() implements Activity {}

  /** The session has ended, or is waiting for us to send or to read something. */
  record NotWorking() implements Activity {}

  /**
   * The session is waiting for a lock.
   *
   * @param blocker who holds it, as in "process 812 (user app, idle in transaction)"
   * @param kill the statement that ends the blocker's session
   */
  record Blocked(String blocker, String kill) implements Activity {}

  /** Returns the server's id for a new connection's session, if possible without a round trip. */
  long idOf(Connection connection) throws SQLException;

  /** If this fails, the activity counts as {@link Unknown}. */
  Activity inspect(JdbcSession second, long id);

  /** Ends our own session after we gave up on it, so that its locks are released. */
  void terminate(JdbcSession second, long id);
}
