package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.CommandScope;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps connections open between the short sessions of one command, because a login takes longer
 * than most of their queries. Outside a {@link CommandScope}, for example on a remote worker, no
 * connection is kept.
 */
final class IdleConnections {
  private static final int MAX_PER_DATABASE = 8;
  private static final int PING_SECONDS = 5;

  /** A connection that was in use this recently is not tested. */
  private static final long TRUSTED_NANOS = Duration.ofMillis(100).toNanos();

  private static final Map<Database, Deque<IdleConnection>> IDLE = new HashMap<>();

  private static final Runnable CLOSE_ALL = IdleConnections::closeAll;

  private record IdleConnection(OpenConnection open, long since) {}

  private IdleConnections() {}

  /** Returns an idle connection that still answers, or null. */
  static @Nullable OpenConnection take(Database database) {
    for (IdleConnection idle = poll(database); idle != null; idle = poll(database)) {
      OpenConnection open = idle.open();
      try {
        if (System.nanoTime() - idle.since() < TRUSTED_NANOS
            || open.connection().isValid(PING_SECONDS)) {
          return open;
        }
      } catch (SQLException e) {
        System.getLogger(IdleConnections.class.getName())
            .log(System.Logger.Level.DEBUG, "a ping failed", e);
      }
      open.close();
    }
    return null;
  }

  private static synchronized @Nullable IdleConnection poll(Database database) {
    return IDLE.getOrDefault(database, new ArrayDeque<>()).poll();
  }

  /** Returns whether the connection was kept. If not, the caller must close it. */
  static synchronized boolean offer(Database database, OpenConnection open) {
    if (!CommandScope.atEnd(CLOSE_ALL)) {
      return false;
    }
    Deque<IdleConnection> idle = IDLE.computeIfAbsent(database, absent -> new ArrayDeque<>());
    return idle.size() < MAX_PER_DATABASE
        && idle.offerFirst(new IdleConnection(open, System.nanoTime()));
  }

  static void closeQuietly(@Nullable Object resource) {
    try {
      if (resource instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } catch (Exception e) {
      // The work is already committed or reported, and closing a broken connection can fail.
      System.getLogger(IdleConnections.class.getName())
          .log(System.Logger.Level.DEBUG, "closing failed", e);
    }
  }

  private static synchronized void closeAll() {
    IDLE.values().forEach(idle -> idle.forEach(each -> each.open().close()));
    IDLE.clear();
  }
}
