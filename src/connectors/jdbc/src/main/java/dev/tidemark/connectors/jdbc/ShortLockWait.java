package dev.tidemark.connectors.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a statement that needs an exclusive table lock, such as TRUNCATE. While the statement waits
 * for an old reader, every new reader queues behind it. So the statement waits only briefly, lets
 * those readers through, and tries again.
 *
 * @param shorten the SQL that makes the next statement's wait short
 * @param restore the SQL that restores the usual wait after the statement has run
 * @param undo the SQL that restores the usual wait after a timeout, and keeps the transaction
 *     usable
 */
public record ShortLockWait(String shorten, String restore, String undo) {
  private static final Duration PAUSE = Duration.ofMillis(1500);

  /** Tries until the database's lock timeout has passed, and returns how many rows changed. */
  long execute(Database database, Statement statement, String sql) throws SQLException {
    Duration limit = database.timeouts().lock();
    for (long start = System.nanoTime(); ; LockSupport.parkNanos(PAUSE.toNanos())) {
      database.execute(statement, shorten);
      try {
        long rows = database.execute(statement, sql);
        database.execute(statement, restore);
        return rows;
      } catch (SQLException e) {
        if (!database.isLockTimeout(e)) {
          throw e;
        }
        database.execute(statement, undo);
        boolean expired = System.nanoTime() - start + PAUSE.toNanos() >= limit.toNanos();
        if ((expired && !limit.isZero()) || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }
}
