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
import javax.sql.DataSource;

/** An open connection, with the single-connection pool that it came from and its watchdog. */
record OpenConnection(DataSource pool, Connection connection, ConnectionWatchdog watchdog) {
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
    DataSource pool = database.configuration().buildDatasource();
    ConnectionWatchdog watchdog = new ConnectionWatchdog(database, mayInspect);
    Connection connection = null;
    try {
      connection = watchdog.watch(pool::getConnection);
      database.checkLogin(connection);
      return new OpenConnection(pool, connection, watchdog);
    } catch (SQLException e) {
      Stream.of(connection, pool, watchdog).forEach(IdleConnections::closeQuietly);
      throw watchdog
          .disconnectReason()
          .orElse(e.getCause() instanceof SQLException driver ? driver : e);
    } catch (RuntimeException e) {
      Stream.of(connection, pool, watchdog).forEach(IdleConnections::closeQuietly);
      throw e;
    }
  }

  void close() {
    Stream.of(connection, pool, watchdog).forEach(IdleConnections::closeQuietly);
  }
}
