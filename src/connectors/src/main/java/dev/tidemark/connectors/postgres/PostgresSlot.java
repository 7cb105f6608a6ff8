package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.log.Slot;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** A logical replication slot. */
record PostgresSlot(Session session, String name) implements Slot {
  private static final String IN_USE = "55006";
  private static final String EXISTS = "42710";
  private static final int FIRST_VERSION = 140_000;

  /** A reader that has hung up holds its slot until the server notices. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final String SERVER =
      """
      SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery()::text,
        quote_ident(current_user),
        (SELECT bool_or(rolname = current_user AND (rolsuper OR rolreplication)
          OR rolname = 'rds_replication' AND pg_has_role(oid, 'member')) FROM pg_roles)::text,
        current_setting('max_wal_senders'),
        current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots)\
      """;

  /** What the server and the role lack. */
  List<Need> needs() {
    List<String> server = session.rows(SERVER).get(0);
    List<Need> needs = new ArrayList<>();
    if (Integer.parseInt(server.get(0)) < FIRST_VERSION) {
      needs.add(
          Need.byHand(
              "the server is older than PostgreSQL 14", "upgrade it, or read with a cursor"));
    }
    if (!server.get(1).equals("logical")) {
      needs.add(setting("wal_level is " + server.get(1), "wal_level = logical"));
    }
    if (server.get(2).equals("true")) {
      needs.add(Need.byHand("the server is a standby", "connect to the primary"));
    }
    if (!server.get(4).equals("true")) {
      needs.add(
          Need.ofSql(
              "the role " + server.get(3) + " may not replicate",
              "ALTER ROLE " + server.get(3) + " REPLICATION"));
    }
    if (server.get(5).equals("0")) {
      needs.add(setting("max_wal_senders is 0", "max_wal_senders = 10"));
    }
    Optional<String> fits = ask("(plugin = 'pgoutput' AND database = current_database())::text");
    if (fits.isEmpty() && Integer.parseInt(server.get(6)) < 1) {
      needs.add(
          Need.byHand(
              "no replication slot is free",
              "drop one that is not in use, or raise max_replication_slots and restart the"
                  + " server"));
    } else if (!fits.orElse("true").equals("true")) {
      needs.add(
          Need.byHand(
              "the slot " + Problem.show(name) + " is not one of pgoutput on this database",
              "name another in 'sync.slot'"));
    }
    return needs;
  }

  private static Need setting(String what, String assignment) {
    return Need.byHand(what, "run ALTER SYSTEM SET " + assignment + ", and restart the server");
  }

  private Optional<String> ask(String expression) {
    return session.first(
        "SELECT "
            + expression
            + " FROM pg_replication_slots WHERE slot_name = "
            + Identifiers.literal(name));
  }

  /** How far the log is on disk. */
  CursorValue head() {
    return CursorType.LSN.parse(session.first("SELECT pg_current_wal_flush_lsn()").orElseThrow());
  }

  Optional<Long> retainedBytes() {
    return ask("(pg_current_wal_flush_lsn() - restart_lsn)::bigint")
        .filter(bytes -> !bytes.isEmpty())
        .map(Long::valueOf);
  }

  /** Why the log cannot be read on from a position, if it cannot. */
  Optional<Problem> gap(ReadSpec table, CursorValue position) {
    CursorValue confirmed = confirmed().orElse(null);
    String why = null;
    if (confirmed == null) {
      why = "is gone";
    } else if (isLost()) {
      why = "has lost its log, as one does that falls behind max_slot_wal_keep_size";
    } else if (confirmed.isAbove(position)) {
      why =
          "is at "
              + confirmed
              + ", past the stored "
              + position
              + ": it was made again, or has another reader";
    } else if (position.isAbove(head())) {
      why = "is on a server whose log ends before the stored " + position + ", as after a restore";
    }
    return Optional.ofNullable(why)
        .map(text -> ChangeLog.gap(table, "the slot " + Problem.show(name) + " " + text));
  }

  /** A slot that is still being made has no position yet. */
  @Override
  public Optional<CursorValue> confirmed() {
    return ask("confirmed_flush_lsn").filter(text -> !text.isEmpty()).map(CursorType.LSN::parse);
  }

  @Override
  public boolean isLost() {
    return ask("wal_status").orElse("").equals("lost");
  }

  /** The server waits for the transactions that are open. */
  @Override
  public Optional<CursorValue> create() {
    try {
      return session
          .first(
              "SELECT lsn FROM pg_create_logical_replication_slot("
                  + Identifiers.literal(name)
                  + ", 'pgoutput')")
          .map(CursorType.LSN::parse);
    } catch (TidemarkException e) {
      if (!hasState(e, EXISTS)) {
        throw e;
      }
      // A run that was killed may have left the server making it.
      while (ask("confirmed_flush_lsn").filter(String::isEmpty).isPresent()) {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
      return confirmed().isPresent() ? Optional.empty() : create();
    }
  }

  @Override
  public void confirm(CursorValue position) {
    whenFree(
        () ->
            session.execute(
                "SELECT pg_replication_slot_advance(slot_name, '"
                    + position
                    + "') FROM pg_replication_slots WHERE slot_name = "
                    + Identifiers.literal(name)
                    + " AND confirmed_flush_lsn < '"
                    + position
                    + "'"));
  }

  @Override
  public void drop() {
    whenFree(() -> session.execute(dropping()));
  }

  @Override
  public String dropping() {
    return "SELECT pg_drop_replication_slot(" + Identifiers.literal(name) + ")";
  }

  /** Does something that needs a slot to itself. */
  static void whenFree(Runnable work) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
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
                  Code.UNAVAILABLE,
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

  private static boolean hasState(TidemarkException e, String state) {
    return e.getCause() instanceof SQLException cause && state.equals(cause.getSQLState());
  }
}
