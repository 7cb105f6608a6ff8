package dev.tidemark.connectors.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a statement that needs a table to itself, such as TRUNCATE. While such a statement waits for
 * an old reader, every new reader waits behind it. So it waits only briefly, lets those readers
 * through, and tries again.
 *
 * @param shorten the SQL that makes the next statement's wait short
 * @param restore the SQL that restores the usual wait after the statement has run
 * @param undo the SQL that does so after it has timed out, and keeps the transaction usable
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
