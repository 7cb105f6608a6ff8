package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.mysql.BinlogPositionTracker.BinlogEvent;
import dev.tidemark.connectors.mysql.RowEventHandler.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the transactions of a binlog, and hands each change to the tables that it is of. */
final class BinlogTransactionReader implements BinlogPositionTracker.EventHandler {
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
  private static final int NO_FOREIGN_KEY_CHECKS = 2;
  private static final int COMMIT_TIME_AT = 42;

  private record Route(BinlogTableTracker table, RowEventHandler handler) {}

  private final List<BinlogTableTracker> tables;
  private final ServerValueFormatter server;
  private final Map<Long, List<Route>> routes = new HashMap<>();
  private final Set<String> prepared = new HashSet<>();

  // The transaction that has begun.
  private boolean isOpen;
  private @Nullable Instant time;

  BinlogTransactionReader(List<BinlogTableTracker> tables, ServerValueFormatter server) {
    this.tables = tables;
    this.server = server;
  }

  @Override
  public boolean isInTransaction() {
    return isOpen;
  }

  @Override
  public void startFile() {
    rollback();
  }

  @Override
  public void take(BinlogEvent event) {
    int type = event.type();
    ByteBuffer body = event.body();
    time = time == null && !HARMLESS.contains(type) ? Instant.ofEpochSecond(event.seconds()) : time;
    switch (type) {
      case GTID, ANONYMOUS_GTID -> {
        if (body.remaining() >= COMMIT_TIME_AT + 7) {
          // The top bit says whether another time follows.
          long micros =
              BinlogBytes.little(body.position(body.position() + COMMIT_TIME_AT), 7) & ~(1L << 55);
          time = micros == 0 ? time : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        }
      }
      case TAGGED_GTID -> {}
      case MARIADB_GTID -> isOpen = (body.get(body.position() + 12) & 1) == 0;
      case BinlogPositionTracker.QUERY, LOAD_QUERY ->
          statement(BinlogStatement.read(body, type == LOAD_QUERY, server), event);
      case XID -> commit(event);
      case XA_PREPARE -> {
        if (body.get() == 0) {
          stopTouched(
              "an XA transaction changed it, and the binlog has those out of the order of their"
                  + " commits");
        }
        commit(event);
      }
      case TABLE_MAP -> {
        TableMap map = TableMap.read(body);
        routes.put(map.id(), wanting(event).flatMap(table -> routesOf(table, map)).toList());
      }
      case ROWS, ROWS_V2 -> rows(Operation.INSERT, event);
      case ROWS + 1, ROWS_V2 + 1 -> rows(Operation.UPDATE, event);
      case ROWS + 2, ROWS_V2 + 2 -> rows(Operation.DELETE, event);
      case PARTIAL_UPDATE -> rows(Operation.PARTIAL_UPDATE, event);
      default -> {
        if (!HARMLESS.contains(type) && (event.flags() & IGNORABLE) == 0) {
          String why =
              "the binlog holds an event of type %s that cannot be read, such as a compressed one"
                  + " or an incident";
          wanting(event).forEach(table -> table.stop(why.formatted(type)));
          commit(event);
        }
      }
    }
  }

  private Stream<BinlogTableTracker> wanting(BinlogEvent event) {
    return tables.stream().filter(table -> table.wants(event));
  }

  private static Stream<Route> routesOf(BinlogTableTracker table, TableMap map) {
    return table.handlersOf(map).stream().map(handler -> new Route(table, handler));
  }

  private void stopTouched(String why) {
    tables.stream().filter(BinlogTableTracker::isTouched).forEach(table -> table.stop(why));
  }

  private void rows(Operation operation, BinlogEvent event) {
    ByteBuffer body = event.body();
    List<Route> wanted = routes.getOrDefault(BinlogBytes.little(body, 6), List.of());
    boolean checksKeys = (body.getShort() & NO_FOREIGN_KEY_CHECKS) == 0;
    if (event.type() >= ROWS_V2) {
      body.position(body.position() + body.getShort(body.position()));
    }
    for (Route route : wanted) {
      if (route.table().isLive()) {
        route.table().date(requireNonNull(time));
        route
            .handler()
            .accept(operation, checksKeys, body.duplicate().order(ByteOrder.LITTLE_ENDIAN));
      }
    }
  }

  private void statement(BinlogStatement statement, BinlogEvent event) {
    if (statement.matches("BEGIN|XA START .*")) {
      isOpen = true;
    } else if (statement.matches("ROLLBACK")) {
      rollback();
    } else if (statement.matches("ROLLBACK TO .*")) {
      stopTouched("a transaction that changed it was logged with a rollback to a savepoint");
    } else if (statement.matches("XA END .*")) {
      prepared.add(statement.rest(2));
    } else {
      if (statement.matches("XA COMMIT .*") && !prepared.remove(statement.rest(2))) {
        wanting(event).forEach(BinlogTableTracker::doubtXa);
      }
      for (BinlogTableTracker table : wanting(event).toList()) {
        table.date(requireNonNull(time));
        table.take(statement);
      }
      if (!isOpen || statement.matches("COMMIT|XA (COMMIT|ROLLBACK) .*")) {
        commit(event);
      }
    }
  }

  private void commit(BinlogEvent last) {
    tables.forEach(table -> table.commit(last.end()));
    forget();
  }

  private void rollback() {
    tables.forEach(BinlogTableTracker::rollback);
    forget();
  }

  private void forget() {
    routes.clear();
    isOpen = false;
    time = null;
  }
}
