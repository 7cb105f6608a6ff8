package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.Source.Transaction;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Lists the open transactions and running statements of the server's other sessions. */
record MySqlOpenTransactions(JdbcSession session) {
  private static final int ACCESS_DENIED = 1227;

  /** InnoDB caches its list of transactions until nobody has read the list for 100 ms. */
  private static final Duration STALE_FOR = Duration.ofMillis(110);

  private static final int TRIES = 12;

  /** A statement fixes its NOW() at its start, and can wait for a lock before InnoDB lists it. */
  private static final String STATEMENTS =
      """
      SELECT id, CRC32(info) FROM information_schema.processlist
      WHERE id <> CONNECTION_ID() AND info IS NOT NULL AND LOWER(LEFT(LTRIM(info), 6)) NOT IN ('select', 'commit')\
      """;

  private static final String TRANSACTIONS =
      """
      SELECT trx_mysql_thread_id, CAST(trx_started AS CHAR), trx_is_read_only + trx_autocommit_non_locking,
        trx_mysql_thread_id = CONNECTION_ID() AND trx_query LIKE '%TOKEN%'
      FROM information_schema.innodb_trx\
      """;

  /** Lists statements first, so that a statement that becomes a transaction is not missed. */
  Set<Transaction> open() {
    if (!mayList()) {
      return Set.of();
    }
    Set<Transaction> open = new HashSet<>();
    for (List<String> row : session.rows(STATEMENTS)) {
      open.add(new Transaction(row.get(0) + " runs " + row.get(1), null));
    }
    open.addAll(
        session.transaction("START TRANSACTION WITH CONSISTENT SNAPSHOT", this::transactions));
    return open;
  }

  /** The list is fresh if it shows this query. Without a fresh list, anything could be open. */
  private List<Transaction> transactions() {
    for (int i = 0; i < TRIES; i++) {
      List<List<String>> rows =
          session.rows(
              "/* TOKEN */ ".concat(TRANSACTIONS).replace("TOKEN", UUID.randomUUID().toString()));
      if (rows.stream().anyMatch(row -> row.get(3).equals("1"))) {
        return rows.stream()
            .filter(row -> row.get(2).equals("0") && !row.get(3).equals("1"))
            .map(row -> transaction(row.get(0), row.get(1)))
            .toList();
      }
      LockSupport.parkNanos(
          STALE_FOR.toNanos()
              + ThreadLocalRandom.current().nextLong(i * STALE_FOR.toNanos() / 2 + 1));
    }
    return List.of(Transaction.ANY);
  }

  /** A prepared transaction that has left its session belongs to thread 0. */
  private static Transaction transaction(String thread, String started) {
    return new Transaction(
        thread + " began " + started, thread.equals("0") ? "" : thread + " runs ");
  }

  /** Tests the privilege on another table, so that the cached list of transactions can expire. */
  private boolean mayList() {
    String query = "SELECT 1 FROM information_schema.innodb_cmp LIMIT 1";
    return OptionalQueries.unless(Set.of(ACCESS_DENIED), () -> session.first(query).isPresent())
        .orElse(false);
  }

  /** The reason why {@link #open} could miss a transaction, if there is one. */
  Optional<String> whyIncomplete() {
    if (!mayList()) {
      return Optional.of("the user lacks the PROCESS privilege, which shows open transactions");
    }
    boolean replicates =
        session.rows("SELECT @@global.read_only, @@global.innodb_read_only").get(0).stream()
                .anyMatch(value -> !Set.of("0", "OFF").contains(value))
            || session.number(
                    "SELECT count(*) FROM information_schema.processlist WHERE user = 'system user'"
                        + " AND (command LIKE 'Slave%' OR command = 'Connect' OR state LIKE"
                        + " '%wsrep%')")
                > 0;
    return replicates
        ? Optional.of(
            "it is read from a replica, which does not show the primary's open transactions")
        : Optional.empty();
  }
}
