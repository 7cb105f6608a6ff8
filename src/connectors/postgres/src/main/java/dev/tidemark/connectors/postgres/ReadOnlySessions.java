package dev.tidemark.connectors.postgres;

import java.sql.Connection;
import java.util.Map;
import java.util.WeakHashMap;
import org.postgresql.core.BaseConnection;

/**
 * This process's sessions that only read. Entities are planned side by side, and must not wait for
 * each other's transactions as they wait for a writer's.
 */
final class ReadOnlySessions {
  /** The server's address for each connection. */
  private static final Map<BaseConnection, String> SESSIONS = new WeakHashMap<>();

  private ReadOnlySessions() {}

  static synchronized void add(String address, Connection connection) {
    SESSIONS.put((BaseConnection) connection, address);
  }

  /** Whether an open session has this process id. Behind a pooler, no session has a real one. */
  static synchronized boolean has(String address, int pid) {
    return SESSIONS.entrySet().stream()
        .anyMatch(
            session ->
                session.getValue().equals(address)
                    && !session.getKey().getQueryExecutor().isClosed()
                    && session.getKey().getBackendPID() == pid);
  }
}
