package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.LogPositions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Follows the transactions of a binlog, and hands each change to the tables that it is of. */
final class BinlogPass implements BinlogStream.Listener {
  private static final int QUERY = 2;
  private static final int ROTATE = 4;
  private static final int FORMAT = 15;
  private static final int XID = 16;
  private static final int LOAD_QUERY = 18;
  private static final int TABLE_MAP = 19;
  private static final int GTID = 33;
  private static final int ANONYMOUS_GTID = 34;
  private static final int XA_PREPARE = 38;
  private static final int TAGGED_GTID = 42;
  private static final int MARIADB_GTID = 162;

  /** Inserts, updates and deletes, in two versions of three events each. */
  private static final int ROWS = 23;

  private static final int ROWS_V2 = 30;
  private static final int PARTIAL_UPDATE = 39;

  /** Events that change no row: stops, a statement's context, heartbeats, checkpoints and lists. */
  private static final Set<Integer> HARMLESS =
      Set.of(3, 5, 9, 11, 13, 14, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164);

  private static final int IGNORABLE = 0x80;
  private static final int CHECKSUM_BYTES = 4;
  private static final int COMMIT_TIME_AT = 42;
  private static final long WRAP = 1L << Integer.SIZE;
  private static final int EVENTS_BETWEEN_SIGNS = 256;

  /** A file, and when and by which server it was started. */
  record Origin(long number, long created, long server) {}

  private record Route(BinlogFollower table, LoggedCells cells) {}

  private final List<BinlogFollower> tables;
  private final CursorValue end;
  private final Runnable alive;
  private final Map<Long, List<Route>> routes = new HashMap<>();
  private final Set<String> prepared = new HashSet<>();
  private @Nullable Origin origin;
  private long file;
  private long offset;
  private int trailer;
  private long events;

  // The transaction that has begun.
  private final List<BinlogFollower> touched = new ArrayList<>();
  private boolean isOpen;
  private @Nullable Instant time;

  BinlogPass(List<BinlogFollower> tables, CursorValue start, CursorValue end, Runnable alive) {
    this.tables = tables;
    this.end = end;
    this.alive = alive;
    file = LogPositions.fileOf(start);
    offset = LogPositions.offsetOf(start);
  }

  /** The file that it has come to. */
  Origin file() {
    return requireNonNull(origin);
  }

  @Override
  public boolean accept(ByteBuffer event) {
    if (events++ % EVENTS_BETWEEN_SIGNS == 0) {
      alive.run();
    }
    long seconds = Integer.toUnsignedLong(event.getInt());
    int type = Byte.toUnsignedInt(event.get());
    long server = Integer.toUnsignedLong(event.getInt());
    event.getInt();
    long next = Integer.toUnsignedLong(event.getInt());
    int flags = event.getShort();
    if (type == ROTATE) {
      rotate(event);
      return true;
    }
    if (type == FORMAT) {
      trailer = event.get(event.limit() - CHECKSUM_BYTES - 1) == 0 ? 0 : CHECKSUM_BYTES;
      Origin found = new Origin(file, seconds, server);
      origin = found;
      tables.forEach(table -> table.enter(found));
      offset = Math.max(offset, next);
    } else {
      time = time == null && !HARMLESS.contains(type) ? Instant.ofEpochSecond(seconds) : time;
      // An offset has 32 bits, which one long transaction can outgrow. MariaDB leaves some at zero.
      long after = next == 0 ? offset : offset + Math.floorMod(next - offset, WRAP);
      take(type, flags, event.limit(event.limit() - trailer), after);
      offset = after;
    }
    boolean isWanted = tables.isEmpty() || tables.stream().anyMatch(BinlogFollower::isLive);
    return isWanted && (isOpen || end.isAbove(LogPositions.binlog(file, offset)));
  }

  /** The first comes before anything that says whether events have checksums. */
  private void rotate(ByteBuffer event) {
    CRC32 checksum = new CRC32();
    checksum.update(event.slice(0, event.limit() - CHECKSUM_BYTES));
    boolean isChecked = (int) checksum.getValue() == event.getInt(event.limit() - CHECKSUM_BYTES);
    long start = event.getLong();
    long number =
        BinlogServer.numberOf(
            Wire.text(event, event.remaining() - (isChecked ? CHECKSUM_BYTES : 0)));
    if (number != file) {
      file = number;
      offset = start;
      rollback();
    }
  }

  private void take(int type, int flags, ByteBuffer body, long after) {
    switch (type) {
      case GTID, ANONYMOUS_GTID -> {
        if (body.remaining() >= COMMIT_TIME_AT + 7) {
          // The top bit says whether another time follows.
          long micros =
              Wire.little(body.position(body.position() + COMMIT_TIME_AT), 7) & ~(1L << 55);
          time = micros == 0 ? time : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        }
      }
      case TAGGED_GTID -> {}
      case MARIADB_GTID -> isOpen = (body.get(body.position() + 12) & 1) == 0;
      case QUERY, LOAD_QUERY -> statement(LoggedStatement.read(body, type == LOAD_QUERY), after);
      case XID -> commit(after);
      case XA_PREPARE -> {
        if (body.get() == 0) {
          touched.forEach(
              table ->
                  table.stop(
                      "an XA transaction changed it, and the binlog has those out of the order of"
                          + " their commits"));
        }
        commit(after);
      }
      case TABLE_MAP -> {
        TableMap map = TableMap.read(body);
        routes.put(
            map.id(),
            wanting()
                .filter(table -> table.is(map.schema(), map.table()))
                .flatMap(table -> table.cellsOf(map).map(cells -> new Route(table, cells)).stream())
                .toList());
      }
      case ROWS, ROWS + 1, ROWS + 2 -> rows(type - ROWS, false, body);
      case ROWS_V2, ROWS_V2 + 1, ROWS_V2 + 2 -> rows(type - ROWS_V2, true, body);
      case PARTIAL_UPDATE ->
          routes
              .getOrDefault(Wire.little(body, 6), List.of())
              .forEach(
                  route ->
                      route
                          .table()
                          .stop(
                              "an update was logged with binlog_row_value_options = PARTIAL_JSON"));
      default -> {
        if (!HARMLESS.contains(type) && (flags & IGNORABLE) == 0) {
          wanting()
              .forEach(
                  table ->
                      table.stop(
                          "the binlog holds an event of type "
                              + type
                              + " that cannot be read, such as a compressed one or an incident"));
          commit(after);
        }
      }
    }
  }

  private Stream<BinlogFollower> wanting() {
    CursorValue here = LogPositions.binlog(file, offset);
    return tables.stream().filter(table -> table.isLive() && !table.position().isAbove(here));
  }

  private void join(BinlogFollower table) {
    if (!touched.contains(table)) {
      touched.add(table);
      table.follower().begin(requireNonNull(time));
    }
  }

  private void rows(int kind, boolean hasExtras, ByteBuffer body) {
    List<Route> wanted = routes.getOrDefault(Wire.little(body, 6), List.of());
    body.getShort();
    if (hasExtras) {
      body.position(body.position() + body.getShort(body.position()));
    }
    for (Route route : wanted) {
      if (route.table().isLive()) {
        join(route.table());
        route.cells().add(kind != 0, kind != 2, body.duplicate().order(ByteOrder.LITTLE_ENDIAN));
      }
    }
  }

  private void statement(LoggedStatement statement, long after) {
    if (statement.matches("BEGIN|XA START .*")) {
      isOpen = true;
    } else if (statement.matches("ROLLBACK")) {
      rollback();
    } else if (statement.matches("ROLLBACK TO .*")) {
      touched.forEach(
          table ->
              table.stop(
                  "a transaction that changed it was logged with a rollback to a savepoint"));
    } else if (statement.matches("XA END .*")) {
      prepared.add(statement.rest(2));
    } else {
      if (statement.matches("XA COMMIT .*") && !prepared.remove(statement.rest(2))) {
        wanting().forEach(BinlogFollower::doubtXa);
      }
      wanting()
          .filter(table -> table.isEmptiedBy(statement))
          .toList()
          .forEach(
              table -> {
                join(table);
                table.follower().truncate();
              });
      if (!isOpen || statement.matches("COMMIT|XA (COMMIT|ROLLBACK) .*")) {
        commit(after);
      }
    }
  }

  private void commit(long after) {
    touched.stream()
        .filter(BinlogFollower::isLive)
        .forEach(table -> table.follower().commit(LogPositions.binlog(file, after)));
    forget();
  }

  private void rollback() {
    touched.forEach(table -> table.follower().rollback());
    forget();
  }

  private void forget() {
    touched.clear();
    routes.clear();
    isOpen = false;
    time = null;
  }
}
