package dev.tidemark.connectors.jdbc;

import dev.tidemark.connectors.jdbc.SessionInspector.Activity;
import dev.tidemark.connectors.jdbc.SessionInspector.Blocked;
import dev.tidemark.connectors.jdbc.SessionInspector.NotWorking;
import dev.tidemark.connectors.jdbc.SessionInspector.Unknown;
import dev.tidemark.connectors.jdbc.SessionInspector.Working;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection from hanging. When a call has been blocked for some seconds, the watchdog
 * asks the server about the session over a second connection. A slow statement may continue. A lock
 * wait is reported with its blocker. If the server is unreachable, or is not working on our
 * statement, for {@link Timeouts#silenceLimit}, the watchdog closes the connection, so that the
 * blocked call fails.
 *
 * <p>A socket timeout alone would end slow statements too. TCP keep-alive alone is not enough
 * either, because the operating system of a frozen proxy still answers it.
 */
final class ConnectionWatchdog implements AutoCloseable {
  private static final long TICK = Duration.ofMillis(250).toNanos();
  private static final long FIRST_INSPECTION = Duration.ofSeconds(5).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(30).toNanos();
  private static final long NOTICE_OF_SILENCE = Duration.ofSeconds(20).toNanos();
  private static final ThreadLocal<ConnectionWatchdog> CONNECTING = new ThreadLocal<>();

  private final Database database;
  private final Timeouts timeouts;
  private final boolean mayInspect;
  private final List<AutoCloseable> closeables = new CopyOnWriteArrayList<>();

  /** Rises when a call starts and when it ends. */
  private final AtomicLong events = new AtomicLong();

  private final AtomicLong callsEnded = new AtomicLong();
  private volatile boolean loggedIn;
  private volatile boolean closed;
  private volatile boolean expectsLockWait;
  private volatile long sessionId;
  private volatile String subject = "";
  private volatile Consumer<Problem> listener = notice -> {};
  private volatile @Nullable Blocked blocked;
  private volatile @Nullable SQLException disconnectReason;

  /**
   * @param mayInspect false for the second connection itself, which is closed after any long
   *     silence
   */
  ConnectionWatchdog(Database database, boolean mayInspect) {
    this.database = database;
    this.mayInspect = mayInspect;
    timeouts = database.timeouts();
  }

  /** The watchdog of the connection that this thread is opening. */
  static @Nullable ConnectionWatchdog connecting() {
    return CONNECTING.get();
  }

  /** Opens the connection, and watches it from then until {@link #close}. */
  Connection watch(DatabaseLogin login) throws SQLException {
    if (timeouts.equals(Timeouts.NONE)) {
      return login.connect();
    }
    Thread thread = new Thread(this::monitor, "tidemark-watchdog");
    thread.setDaemon(true);
    thread.start();
    CONNECTING.set(this);
    try {
      Connection connection =
          database.usesWatchedSockets()
              ? login.connect()
              : DriverCallTimer.connect(login, timeouts.connect(), this);
      Optional<SessionInspector> inspector = database.inspector();
      sessionId = inspector.isPresent() ? inspector.get().idOf(connection) : 0;
      loggedIn = true;
      return connection;
    } finally {
      CONNECTING.remove();
    }
  }

  /** Registers a resource, such as a socket, whose closing makes a blocked call fail. */
  void closeOnDisconnect(AutoCloseable closeable) {
    closeables.add(closeable);
  }

  void callStarted() {
    events.incrementAndGet();
  }

  void callEnded() {
    callsEnded.incrementAndGet();
    events.incrementAndGet();
  }

  /** Sets the listener for waits. {@code what} describes the work, as in "writing mart.orders". */
  void reportTo(Consumer<Problem> notices, String what) {
    listener = notices;
    subject = what;
    blocked = null;
  }

  /** While this is set, even a short wait is inspected, to find out who holds the lock. */
  void expectLockWait(boolean expected) {
    expectsLockWait = expected;
  }

  /** Returns the session that was last seen blocking the current statement. */
  Optional<Blocked> blocked() {
    return Optional.ofNullable(blocked);
  }

  /** Returns the reason, if the watchdog has closed the connection. */
  Optional<SQLException> disconnectReason() {
    return Optional.ofNullable(disconnectReason);
  }

  private void monitor() {
    while (!closed && disconnectReason == null) {
      long seen = events.get();
      LockSupport.parkNanos(TICK);
      if (seen != 2 * callsEnded.get() && isStillBlocked(seen)) {
        watchBlockedCall(seen);
      }
    }
  }

  private boolean isStillBlocked(long seen) {
    return !closed && events.get() == seen;
  }

  /** Returns when the blocked call has ended, or the watchdog has closed the connection. */
  private void watchBlockedCall(long seen) {
    if (loggedIn && mayInspect) {
      watchStatement(seen);
      return;
    }
    Duration limit =
        timeouts.connect().isZero() && !mayInspect ? timeouts.silenceLimit() : timeouts.connect();
    for (long start = System.nanoTime(); isStillBlocked(seen); LockSupport.parkNanos(TICK)) {
      if (!limit.isZero() && System.nanoTime() - start >= limit.toNanos()) {
        disconnect(limit);
        return;
      }
    }
  }

  private void watchStatement(long seen) {
    long silence = timeouts.silenceLimit().toNanos();
    long deadline = timeouts.deadline().map(Duration::toNanos).orElse(Long.MAX_VALUE);
    long start = System.nanoTime();
    long lastSeenAlive = start;
    long nextInspection = start + (expectsLockWait ? 0 : firstInspection());
    boolean hasReported = false;
    for (; isStillBlocked(seen); LockSupport.parkNanos(TICK)) {
      if (System.nanoTime() - nextInspection < 0) {
        continue;
      }
      Activity activity = inspect();
      // An answer that the server has just sent needs a moment to arrive.
      LockSupport.parkNanos(activity instanceof NotWorking ? 4 * TICK : 0);
      if (!isStillBlocked(seen)) {
        return;
      }
      long now = System.nanoTime();
      lastSeenAlive = activity instanceof NotWorking ? lastSeenAlive : now;
      noteBlocker(activity);
      // A server that is working enforces the command timeout itself.
      boolean expired = now - start >= deadline && !(activity instanceof Working);
      if (expired || now - lastSeenAlive >= silence) {
        disconnect(Duration.ofNanos(expired ? deadline : silence));
        terminate();
        return;
      }
      hasReported = hasReported || (now - start >= NOTICE_OF_SILENCE && reportSilence(activity));
      long pause = Math.min(Math.min(now - start, LONGEST_PAUSE), lastSeenAlive + silence - now);
      long untilDeadline = now - start < deadline ? deadline - (now - start) : pause;
      nextInspection = now + Math.min(pause, untilDeadline);
    }
  }

  /** The delay is short enough to find the holder of a lock before the lock wait times out. */
  private long firstInspection() {
    long lock = timeouts.lock().isZero() ? Long.MAX_VALUE : timeouts.lock().toNanos();
    return Math.min(FIRST_INSPECTION, Math.min(lock, timeouts.silenceLimit().toNanos()) / 4);
  }

  private Activity inspect() {
    try (JdbcSession second = JdbcSession.toInspect(database.forInspection())) {
      try {
        second.connection();
      } catch (TidemarkException e) {
        // A refusal, such as "too many connections", shows that the server is there.
        return isUnreachable(e) ? new NotWorking() : new Unknown();
      }
      return database.inspector().map(it -> it.inspect(second, sessionId)).orElseGet(Unknown::new);
    } catch (RuntimeException e) {
      // A pooler with no free connection accepts a client, and then keeps it waiting.
      return new Unknown();
    }
  }

  private static boolean isUnreachable(TidemarkException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof IOException || cause instanceof SilentServerException) {
        return true;
      }
    }
    return false;
  }

  private void noteBlocker(Activity activity) {
    Blocked now = activity instanceof Blocked waiting ? waiting : null;
    if (now != null && !now.equals(blocked)) {
      notice("is waiting for a lock that is held by " + now.blocker(), lockWaitFix(now));
    }
    blocked = now;
  }

  /** Returns whether a notice was sent. */
  private boolean reportSilence(Activity activity) {
    if (activity instanceof NotWorking) {
      notice(
          "has had no answer from the server",
          "none is needed yet: the connection is given up after "
              + timeouts.silenceLimit().toSeconds()
              + " s of silence");
    } else if (activity instanceof Unknown) {
      notice(
          "is waiting for a statement that is slow, is blocked by a lock, or is queued in a pooler",
          "look at the session on the server, or set 'command_timeout_seconds' to limit the wait");
    }
    return activity instanceof NotWorking || activity instanceof Unknown;
  }

  static String lockWaitFix(Blocked blocked) {
    return "let that transaction end"
        + (blocked.kill().isEmpty() ? "" : ", or end it with " + blocked.kill());
  }

  private void notice(String what, String fix) {
    listener.accept(new Problem(ErrorCode.WAITING, subject + " " + what, fix));
  }

  private void disconnect(Duration limit) {
    disconnectReason = new SilentServerException(limit);
    closeables.forEach(IdleConnections::closeQuietly);
  }

  /** Ends the session on the server, which could otherwise keep its locks for hours. */
  private void terminate() {
    try (JdbcSession second = JdbcSession.toInspect(database.forInspection())) {
      database.inspector().ifPresent(inspector -> inspector.terminate(second, sessionId));
    } catch (TidemarkException e) {
      // If the session still holds a lock, the next attempt names it as the blocker.
      System.getLogger(ConnectionWatchdog.class.getName())
          .log(System.Logger.Level.DEBUG, "a lost session was not ended", e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
