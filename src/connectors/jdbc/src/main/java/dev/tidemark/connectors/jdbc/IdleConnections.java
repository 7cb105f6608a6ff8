package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.CommandScope;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps connections between the short sessions of one command, since a server takes longer to let
 * one in than to answer most of them. Outside of a {@link CommandScope}, as on a remote worker,
 * none is kept.
 */
final class IdleConnections {
  private static final int MOST_OF_EACH = 4;
  private static final int PING_SECONDS = 5;
  private static final Map<Database, Deque<OpenConnection>> IDLE = new HashMap<>();

  private static final Runnable CLOSE_ALL = IdleConnections::closeAll;

  private IdleConnections() {}

  /** One that still answers, if there is one. */
  static @Nullable OpenConnection take(Database database) {
    for (OpenConnection link = poll(database); link != null; link = poll(database)) {
      try {
        if (link.connection().isValid(PING_SECONDS)) {
          return link;
        }
      } catch (SQLException e) {
        System.getLogger(IdleConnections.class.getName())
            .log(System.Logger.Level.DEBUG, "a ping failed", e);
      }
      link.close();
    }
    return null;
  }

  private static synchronized @Nullable OpenConnection poll(Database database) {
    return IDLE.getOrDefault(database, new ArrayDeque<>()).poll();
  }

  /** Whether it was taken. */
  static synchronized boolean offer(Database database, OpenConnection link) {
    if (!CommandScope.atEnd(CLOSE_ALL)) {
      return false;
    }
    Deque<OpenConnection> idle = IDLE.computeIfAbsent(database, absent -> new ArrayDeque<>());
    return idle.size() < MOST_OF_EACH && idle.offerFirst(link);
  }

  static void closeQuietly(@Nullable Object resource) {
    try {
      if (resource instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } catch (Exception e) {
      // Whatever mattered is committed or reported by now, and a broken connection cannot close.
      System.getLogger(IdleConnections.class.getName())
          .log(System.Logger.Level.DEBUG, "closing failed", e);
    }
  }

  private static synchronized void closeAll() {
    IDLE.values().forEach(idle -> idle.forEach(OpenConnection::close));
    IDLE.clear();
  }
}
