package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Creates, inspects, advances and drops a logical replication slot. */
record PostgresSlot(JdbcSession session, String name) implements ReplicationSlot {
  private static final String IN_USE = "55006";
  private static final String EXISTS = "42710";
  private static final int FAILOVER_VERSION = 170_000;

  /** A reader that has disconnected holds its slot until the server notices. */
  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(10);

  /** Longer than the server needs to flush an asynchronous commit. */
  private static final Duration FLUSH_DELAY = Duration.ofSeconds(1);

  /** Whether the slot uses pgoutput on this database. Empty if the slot does not exist. */
  Optional<Boolean> isUsable() {
    return queryField("(plugin = 'pgoutput' AND database = current_database())::text")
        .map(Boolean::valueOf);
  }

  private Optional<String> queryField(String expression) {
    return session.first(
        "SELECT "
            + expression
            + " FROM pg_replication_slots s WHERE slot_name = "
            + Identifiers.literal(name));
  }

  /** Returns the position up to which the log is flushed to disk. */
  CursorValue head() {
    return CursorType.LSN.parse(session.value("SELECT pg_current_wal_flush_lsn()"));
  }

  /** Waits until every commit that can be seen is before {@link #head}. */
  void awaitFlush() {
    CursorValue written = CursorType.LSN.parse(session.value("SELECT pg_current_wal_insert_lsn()"));
    long deadline = System.nanoTime() + FLUSH_DELAY.toNanos();
    while (written.isAbove(head()) && System.nanoTime() < deadline) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  /** Turns on failover for a slot that was created without it, for example before an upgrade. */
  void enableFailover(JdbcSession replication) {
    if (queryField("to_jsonb(s) ->> 'failover'").orElse("").equals("false")) {
      String alter = "ALTER_REPLICATION_SLOT " + Identifiers.quote(name) + " (FAILOVER true)";
      whenFree(() -> replication.execute(alter));
    }
  }

  Optional<Long> retainedBytes() {
    return queryField("(pg_current_wal_flush_lsn() - restart_lsn)::bigint")
        .filter(bytes -> !bytes.isEmpty())
        .map(Long::valueOf);
  }

  /** Returns an error if the slot cannot deliver the changes after a position. */
  Optional<Problem> gap(ReadSpec table, CursorValue position) {
    CursorValue confirmed = confirmed().orElse(null);
    String why = null;
    if (confirmed == null) {
      why = "is gone";
    } else if (isLost()) {
      why =
          "has lost its log, which happens when a slot falls behind by more than"
              + " max_slot_wal_keep_size";
    } else if (confirmed.isAbove(position)) {
      why =
          Strings.format(
              "is at %s, past the stored %s: it was made again, or has another reader",
              confirmed, position);
    } else if (position.isAbove(head())) {
      why = "is on a server whose log ends before the stored " + position + ", as after a restore";
    }
    return Optional.ofNullable(why)
        .map(text -> ChangeLog.gap(table, "the slot " + Problem.quote(name) + " " + text));
  }

  /** A slot that is still being created has no position yet. */
  @Override
  public Optional<CursorValue> confirmed() {
    return queryField("confirmed_flush_lsn")
        .filter(text -> !text.isEmpty())
        .map(CursorType.LSN::parse);
  }

  @Override
  public boolean isLost() {
    return queryField("wal_status").orElse("").equals("lost");
  }

  /** The server first waits for all open transactions, and the watchdog reports them. */
  @Override
  public Optional<CursorValue> create() {
    boolean hasFailover = session.number("SHOW server_version_num") >= FAILOVER_VERSION;
    String create =
        Strings.format(
            "SELECT lsn FROM pg_create_logical_replication_slot(%s, 'pgoutput'%s)",
            Identifiers.literal(name), hasFailover ? ", failover => true" : "");
    try {
      return session.transaction(
          "BEGIN; SET LOCAL lock_timeout = 0",
          () -> session.first(create).map(CursorType.LSN::parse));
    } catch (TidemarkException e) {
      if (!hasState(e, EXISTS)) {
        throw e;
      }
      // The server may still be creating the slot for a run that was killed.
      PollingWait wait = new PollingWait(this::waitForCreation);
      while (queryField("confirmed_flush_lsn").filter(String::isEmpty).isPresent()) {
        wait.pause(Duration.ofMillis(50));
      }
      return confirmed().isPresent() ? Optional.empty() : create();
    }
  }

  private Problem waitForCreation() {
    String blockers = queryField("array_to_string(pg_blocking_pids(active_pid), ', ')").orElse("");
    return new Problem(
        ErrorCode.WAITING,
        "the server is still making the slot "
            + Problem.quote(name)
            + " for an earlier run, and waits for the transactions that were open then"
            + (blockers.isEmpty() ? "" : ", such as that of process " + blockers),
        "let those transactions end; pg_stat_activity and pg_prepared_xacts list them");
  }

  @Override
  public void confirm(CursorValue position) {
    String advance =
        "SELECT pg_replication_slot_advance(slot_name, '%s') FROM pg_replication_slots WHERE"
            + " slot_name = %s AND confirmed_flush_lsn < '%s'";
    whenFree(
        () ->
            session.execute(
                Strings.format(advance, position, Identifiers.literal(name), position)));
  }

  @Override
  public void drop() {
    whenFree(() -> session.execute(dropStatement()));
  }

  @Override
  public String dropStatement() {
    return "SELECT pg_drop_replication_slot(" + Identifiers.literal(name) + ")";
  }

  /** Runs work that needs exclusive use of a slot, and retries while the slot is in use. */
  static void whenFree(Runnable work) {
    long deadline = System.nanoTime() + RELEASE_TIMEOUT.toNanos();
    while (true) {
      try {
        work.run();
        return;
      } catch (TidemarkException e) {
        if (!hasState(e, IN_USE)) {
          throw e;
        }
        if (System.nanoTime() > deadline) {
          throw new TidemarkException(
                  ErrorCode.UNAVAILABLE,
                  e.problem().what(),
                  e.problem().place(),
                  "wait for that reader to end, or give entities that run at the same time a"
                      + " 'sync.slot' each")
              .because(e);
        }
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
      }
    }
  }

  static boolean hasState(TidemarkException e, String state) {
    return e.getCause() instanceof SQLException cause && state.equals(cause.getSQLState());
  }
}
