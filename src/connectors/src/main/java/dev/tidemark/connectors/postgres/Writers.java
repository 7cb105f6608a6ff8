package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.Session;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The other transactions that have written, by their ids. Each holds a lock on its own until others
 * can see what it did.
 */
record Writers(Session session) {
  Set<Long> open() {
    return session
        .column(
            "SELECT l.transactionid FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid) WHERE"
                + " locktype = 'transactionid' AND mode = 'ExclusiveLock' AND granted AND"
                + " (a.datname IS NULL OR a.datname = current_database())")
        .stream()
        .map(Long::valueOf)
        .collect(toSet());
  }

  /** Waits until these have ended, or patience has. */
  void await(Set<Long> ids, BooleanSupplier patient) {
    while (!ids.isEmpty() && patient.getAsBoolean() && !Collections.disjoint(ids, open())) {
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }
}
