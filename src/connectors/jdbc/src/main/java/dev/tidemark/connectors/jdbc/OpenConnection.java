package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.WaitNotices;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** An open connection, with the login that it came from and its watchdog. */
record OpenConnection(
    DatabaseLogin login, Connection connection, ConnectionWatchdog watchdog, RecentResults recent) {
  /** Connects, with any fallback or retry that the database asks for. */
  static OpenConnection to(Database database, boolean mayInspect) {
    Database settings = database;
    for (int attempt = 1; ; attempt++) {
      try {
        return logIn(settings, mayInspect);
      } catch (SQLException e) {
        Optional<Database> fallback = settings.fallback(e);
        if (fallback.isPresent()) {
          settings = fallback.get();
          continue;
        }
        Problem refusal = settings.connectFailure(e);
        Optional<Duration> pause = settings.pauseAfterLogin(e, attempt);
        if (pause.isEmpty() || !mayInspect || Thread.currentThread().isInterrupted()) {
          throw new TidemarkException(refusal).because(e);
        }
        String what = refusal.what() + "; trying again in " + pause.get().toSeconds() + " s";
        String fix = "none is needed if it succeeds";
        WaitNotices.listener().accept(new Problem(ErrorCode.WAITING, what, refusal.place(), fix));
        LockSupport.parkNanos(pause.get().toNanos());
      }
    }
  }

  private static OpenConnection logIn(Database database, boolean mayInspect) throws SQLException {
    DatabaseLogin login = database.login();
    ConnectionWatchdog watchdog = new ConnectionWatchdog(database, mayInspect);
    Connection connection = null;
    try {
      connection = watchdog.watch(login);
      database.checkLogin(connection);
      return new OpenConnection(login, connection, watchdog, new RecentResults());
    } catch (SQLException e) {
      Stream.of(connection, login, watchdog).forEach(IdleConnections::closeQuietly);
      throw watchdog.disconnectReason().orElse(e);
    } catch (RuntimeException e) {
      Stream.of(connection, login, watchdog).forEach(IdleConnections::closeQuietly);
      throw e;
    }
  }

  void close() {
    Stream.of(connection, login, watchdog).forEach(IdleConnections::closeQuietly);
  }
}
