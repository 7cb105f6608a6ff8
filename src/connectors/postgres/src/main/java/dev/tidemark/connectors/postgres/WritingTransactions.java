package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Lists and waits for the open transactions that have written. Each transaction holds a lock on its
 * own id until its changes are visible.
 */
record WritingTransactions(JdbcSession session) {
  private static final int SHOWN_IDS = 10;

  Set<Long> open() {
    String query =
        "SELECT l.transactionid FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid) WHERE"
            + " locktype = 'transactionid' AND mode = 'ExclusiveLock' AND granted AND (a.datname IS"
            + " NULL OR a.datname = current_database())";
    return session.column(query).stream().map(Long::valueOf).collect(toSet());
  }

  /** Waits until these transactions have ended, or {@code keepWaiting} returns false. */
  void await(Set<Long> ids, BooleanSupplier keepWaiting) {
    PollingWait wait = new PollingWait(() -> waitNotice(ids));
    while (!ids.isEmpty() && keepWaiting.getAsBoolean() && !Collections.disjoint(ids, open())) {
      wait.pause(Duration.ofMillis(10));
    }
  }

  private static Problem waitNotice(Set<Long> ids) {
    return new Problem(
        ErrorCode.WAITING,
        "reading the change log is waiting for transactions that have written and not yet ended: a"
            + " commit may be waiting for a synchronous standby",
        "check the standbys in pg_stat_replication, and the rows of pg_stat_activity whose"
            + " backend_xid is among "
            + ids.stream().sorted().limit(SHOWN_IDS).toList());
  }
}
