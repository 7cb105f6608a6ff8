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

/** Groups binlog events into transactions, and passes each change to the tables it affects. */
final class BinlogTransactionReader implements BinlogPositionTracker.EventHandler {
  private static final int XID = 16;
  private static final int LOAD_QUERY = 18;
  private static final int TABLE_MAP = 19;
  private static final int GTID = 33;
  private static final int ANONYMOUS_GTID = 34;
  private static final int XA_PREPARE = 38;
  private static final int TAGGED_GTID = 42;
  private static final int MARIADB_GTID = 162;

  /** The first of three event types: insert, update and delete. Each has two versions. */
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
  private final Set<String> preparedXids = new HashSet<>();

  // The state of the current transaction.
  private boolean isOpen;
  private @Nullable Instant commitTime;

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
  public void handle(BinlogEvent event) {
    int type = event.type();
    ByteBuffer body = event.body();
    commitTime =
        commitTime == null && !HARMLESS.contains(type)
            ? Instant.ofEpochSecond(event.seconds())
            : commitTime;
    switch (type) {
      case GTID, ANONYMOUS_GTID -> {
        if (body.remaining() >= COMMIT_TIME_AT + 7) {
          // The top bit says whether another time follows.
          long micros =
              BinlogBytes.littleEndian(body.position(body.position() + COMMIT_TIME_AT), 7)
                  & ~(1L << 55);
          commitTime = micros == 0 ? commitTime : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        }
      }
      case TAGGED_GTID -> {}
      case MARIADB_GTID -> isOpen = (body.get(body.position() + 12) & 1) == 0;
      case BinlogPositionTracker.QUERY, LOAD_QUERY ->
          handleStatement(BinlogStatement.read(body, type == LOAD_QUERY, server), event);
      case XID -> commit(event);
      case XA_PREPARE -> {
        if (body.get() == 0) {
          stopChangedTables(
              "an XA transaction changed it, and the binlog does not list XA transactions in commit"
                  + " order");
        }
        commit(event);
      }
      case TABLE_MAP -> {
        TableMap map = TableMap.read(body);
        routes.put(map.id(), trackersFor(event).flatMap(table -> routesOf(table, map)).toList());
      }
      case ROWS, ROWS_V2 -> handleRows(Operation.INSERT, event);
      case ROWS + 1, ROWS_V2 + 1 -> handleRows(Operation.UPDATE, event);
      case ROWS + 2, ROWS_V2 + 2 -> handleRows(Operation.DELETE, event);
      case PARTIAL_UPDATE -> handleRows(Operation.PARTIAL_UPDATE, event);
      default -> {
        if (!HARMLESS.contains(type) && (event.flags() & IGNORABLE) == 0) {
          String why = "the binlog holds an event of type " + type + " that cannot be read";
          trackersFor(event)
              .forEach(table -> table.stop(why + ", such as a compressed one or an incident"));
          commit(event);
        }
      }
    }
  }

  private Stream<BinlogTableTracker> trackersFor(BinlogEvent event) {
    return tables.stream().filter(table -> table.wants(event));
  }

  private static Stream<Route> routesOf(BinlogTableTracker table, TableMap map) {
    return table.handlersOf(map).stream().map(handler -> new Route(table, handler));
  }

  private void stopChangedTables(String why) {
    tables.stream().filter(BinlogTableTracker::isInTransaction).forEach(table -> table.stop(why));
  }

  private void handleRows(Operation operation, BinlogEvent event) {
    ByteBuffer body = event.body();
    List<Route> wanted = routes.getOrDefault(BinlogBytes.littleEndian(body, 6), List.of());
    boolean checksKeys = (body.getShort() & NO_FOREIGN_KEY_CHECKS) == 0;
    if (event.type() >= ROWS_V2) {
      body.position(body.position() + body.getShort(body.position()));
    }
    for (Route route : wanted) {
      if (route.table().isLive()) {
        route.table().setCommitTime(requireNonNull(commitTime));
        route
            .handler()
            .accept(operation, checksKeys, body.duplicate().order(ByteOrder.LITTLE_ENDIAN));
      }
    }
  }

  private void handleStatement(BinlogStatement statement, BinlogEvent event) {
    if (statement.matches("BEGIN|XA START .*")) {
      isOpen = true;
    } else if (statement.matches("ROLLBACK")) {
      rollback();
    } else if (statement.matches("ROLLBACK TO .*")) {
      stopChangedTables("a transaction that changed it was logged with a rollback to a savepoint");
    } else if (statement.matches("XA END .*")) {
      preparedXids.add(statement.textAfter(2));
    } else {
      if (statement.matches("XA COMMIT .*") && !preparedXids.remove(statement.textAfter(2))) {
        trackersFor(event).forEach(BinlogTableTracker::warnOfEarlierXa);
      }
      for (BinlogTableTracker table : trackersFor(event).toList()) {
        table.setCommitTime(requireNonNull(commitTime));
        table.handleStatement(statement);
      }
      if (!isOpen || statement.matches("COMMIT|XA (COMMIT|ROLLBACK) .*")) {
        commit(event);
      }
    }
  }

  private void commit(BinlogEvent last) {
    tables.forEach(table -> table.commit(last.end()));
    endTransaction();
  }

  private void rollback() {
    tables.forEach(BinlogTableTracker::rollback);
    endTransaction();
  }

  private void endTransaction() {
    routes.clear();
    isOpen = false;
    commitTime = null;
  }
}
