package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parses version 1 of the {@code pgoutput} protocol, and routes each change to its tables. */
final class PgOutputParser {
  private static final int MESSAGES_PER_HEARTBEAT = 1024;

  /** One consumer of a table, with a converter for the table's latest description in the log. */
  private record Route(WalTableTracker table, TupleConverter rows, WalActivityCounter activity) {}

  private final List<WalTableTracker> tables;
  private final WritingTransactions writers;
  private final Runnable heartbeat;

  /** The transactions that may be in the log before queries can see their changes. */
  private final Set<Long> maybeInvisible;

  private final Map<Integer, List<Route>> routes = new HashMap<>();
  private final List<WalTableTracker> touched = new ArrayList<>();
  private final PgOutputTuple before = new PgOutputTuple();
  private final PgOutputTuple after = new PgOutputTuple();

  // The current transaction.
  private boolean isOpen;
  private long commitStart;
  private Instant time = Instant.EPOCH;
  private long xid;

  /** The tables that were described since the last change, in order. */
  private final List<Integer> described = new ArrayList<>();

  PgOutputParser(List<WalTableTracker> tables, WritingTransactions writers, Runnable heartbeat) {
    this.tables = tables;
    this.writers = writers;
    this.heartbeat = heartbeat;
    maybeInvisible = new HashSet<>(writers.open());
  }

  /** Reads every transaction whose commit starts before {@code end}. */
  void read(WalStream stream, long end) {
    for (long count = 1; ; count++) {
      ByteBuffer message = stream.next();
      if (message != null) {
        handle(message);
      }
      boolean isPast = isOpen ? commitStart >= end : message == null && stream.sent() >= end;
      if (isPast) {
        return;
      }
      if (message == null) {
        stream.poll();
      } else if (count % MESSAGES_PER_HEARTBEAT == 0) {
        heartbeat.run();
      }
    }
  }

  private void handle(ByteBuffer message) {
    byte kind = message.get();
    switch (kind) {
      case 'B' -> {
        isOpen = true;
        commitStart = message.getLong();
        time =
            Instant.EPOCH.plus(message.getLong() + PostgresTypes.EPOCH_MICROS, ChronoUnit.MICROS);
        xid = Integer.toUnsignedLong(message.getInt());
      }
      case 'C' -> commit(message.getLong(message.position() + 1 + Long.BYTES));
      case 'R' -> describe(message);
      case 'I', 'U', 'D' -> change(kind, message);
      case 'T' -> truncate(message);
      // Origin and type messages are not needed.
      case 'O', 'Y' -> {}
      default -> throw new IllegalStateException("pgoutput sent the message " + (char) kind);
    }
  }

  private void commit(long position) {
    isOpen = false;
    if (!touched.isEmpty()) {
      CursorValue at = LogPositions.lsn(position);
      touched.forEach(table -> table.commit(at, this::awaitVisible));
      touched.clear();
    }
  }

  /** Adds a table to the current transaction, and returns false if the table skips it. */
  private boolean joins(WalTableTracker table) {
    if (!table.wants(commitStart)) {
      return false;
    }
    if (table.begin(time)) {
      touched.add(table);
    }
    return true;
  }

  private void describe(ByteBuffer message) {
    int oid = message.getInt();
    described.add(oid);
    text(message);
    text(message);
    message.get();
    List<TupleConverter.LoggedColumn> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean isKey = (message.get() & 1) != 0;
      columns.add(new TupleConverter.LoggedColumn(text(message), isKey));
      message.getLong();
    }
    long relation = Integer.toUnsignedLong(oid);
    List<Route> found = new ArrayList<>();
    for (WalTableTracker table : tables) {
      if (table.has(relation)) {
        TupleConverter rows = new TupleConverter(table, columns, this::awaitVisible);
        found.add(new Route(table, rows, table.activityOf(relation)));
      }
    }
    routes.put(oid, found);
  }

  private void awaitVisible() {
    if (maybeInvisible.remove(xid)) {
      writers.await(
          Set.of(xid),
          () -> {
            heartbeat.run();
            return true;
          });
    }
  }

  private static String text(ByteBuffer message) {
    int start = message.arrayOffset() + message.position();
    int length = 0;
    while (message.get() != 0) {
      length++;
    }
    return new String(message.array(), start, length, UTF_8);
  }

  private void change(byte kind, ByteBuffer message) {
    int oid = message.getInt();
    List<Route> wanting = routes.getOrDefault(oid, List.of());
    // Before sending a partition's change as a change to the root, the server describes both.
    int partition = described.size() == 2 && described.get(0) == oid ? described.get(1) : oid;
    described.clear();
    if (wanting.isEmpty()) {
      return;
    }
    byte first = message.get();
    PgOutputTuple old = first == 'N' ? null : before.read(message, first == 'O');
    if (old != null && kind == 'U') {
      message.get();
    }
    PgOutputTuple row = kind == 'D' ? null : after.read(message, true);
    for (Route route : wanting) {
      if (joins(route.table())) {

        if (partition != oid) {
          route.table().changedThrough(Integer.toUnsignedLong(partition));
        }
        route.activity().addChange(xid, kind != 'I', row != null);
        route.rows().add(kind == 'I', old, row);
      }
    }
  }

  private void truncate(ByteBuffer message) {
    described.clear();
    int count = message.getInt();
    message.get();
    Set<Long> oids = new HashSet<>();
    while (oids.size() < count) {
      oids.add(Integer.toUnsignedLong(message.getInt()));
    }
    tables.stream()
        .filter(table -> oids.stream().anyMatch(table::has) && joins(table))
        .forEach(table -> table.truncate(oids));
  }
}
