package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One follower's part in a pass: where it stands, and whether its table is still the one that it
 * knows.
 */
final class WalTableTracker {
  private static final String PART_GONE =
      "a partition or child table was dropped or detached, and its rows are not in the log as"
          + " deletes";

  private final CapturedTable table;
  private final ChangeConsumer follower;
  private final TableCheckpoint then;
  private TableCheckpoint now;
  private final Set<Long> oids = new HashSet<>();
  private final Schema own;
  private final TableRewriteDetector storage;
  private final ColumnChangeDetector columns;
  private final @Nullable DuplicateKeyTracker sharedKeys;
  private long position;
  private boolean isLive = true;
  private boolean hasGap;
  private boolean hasBegun;

  WalTableTracker(JdbcSession session, ChangeConsumer follower) {
    this.follower = follower;
    table = new CapturedTable(session, read());
    then = CheckpointJson.read(follower.checkpoint(), TableCheckpoint.class);
    now = table.memory();
    position = follower.checkpoint().position().number().longValue();
    own = PostgresTypes.describe(session, table.name());
    oids.add(now.table());
    Stream.concat(then.parts().stream(), now.parts().stream())
        .forEach(part -> oids.add(part.oid()));
    table.gap(then, now).ifPresent(this::fail);
    if (follower.takesDeletes()
        && !now.partsByOid().keySet().containsAll(then.partsByOid().keySet())) {
      stop(PART_GONE);
    }
    follower.columns().names().forEach(this::checkColumn);
    // A follower that has stopped needs no evidence, some of which takes a scan of the table.
    storage = new TableRewriteDetector(table, isLive ? then : now, now);
    columns = new ColumnChangeDetector(table, follower, then, now);
    sharedKeys = DuplicateKeyTracker.of(table, follower, !table.isPartitioned() && oids.size() > 1);
    if (isLive && !storage.dependsOnLog()) {
      storage.gap(follower.takesDeletes()).ifPresent(this::stop);
    }
    if (isLive) {
      columns.start(storage);
    }
  }

  private void checkColumn(String name) {
    TableCheckpoint.Attribute column = now.column(name).orElse(null);
    if (column == null || !own.names().contains(name)) {
      fail(ChangeLogSupport.altered(read()));
    } else if (then.column(name).filter(old -> old.number() != column.number()).isPresent()) {
      stop(
          Problem.quote(name)
              + " is another column than it was, which the log does not tell apart");
    }
  }

  /** Whether it has counted rows, which the pass must then account for. */
  boolean hasCountedRows() {
    return storage.dependsOnLog();
  }

  /** Learns where the pass will end, and checks that the mark belongs to the same history. */
  void aimAt(CursorValue end, WalHistoryValidator history) {
    history.gap(read(), then.wal(), end).ifPresent(this::fail);
    now = now.withWal(history.at(end));
    // A partition may have been created since the table was looked at.
    oids.addAll(table.partNames().keySet());
  }

  /** What a column was at the mark, unless it is newer. */
  Optional<TableCheckpoint.Attribute> earlier(String name) {
    return now.column(name).flatMap(column -> then.column(column.number()));
  }

  ChangeConsumer follower() {
    return follower;
  }

  CapturedTable table() {
    return table;
  }

  ReadSpec read() {
    return follower.table();
  }

  /** Reads one of the follower's columns from the log. */
  PostgresTextDecoder decoder(Column column) {
    Column described = own.get(own.indexOf(column.name()));
    String itemType =
        column.kind() == TypeKind.LIST && described.nativeType() == null
            ? table.baseTypeOfItems(column.name())
            : "";
    return columns.sampling(column.name(), PostgresTextDecoder.of(column, described, itemType));
  }

  WalActivityCounter activityOf(long part) {
    return storage.activityOf(part);
  }

  @Nullable DuplicateKeyTracker sharedKeys() {
    return sharedKeys;
  }

  CursorValue position() {
    return LogPositions.lsn(position);
  }

  boolean isLive() {
    return isLive;
  }

  boolean has(long oid) {
    return isLive && oids.contains(oid);
  }

  boolean wants(long commitStart) {
    return isLive && commitStart >= position;
  }

  /** Whether the transaction is new to it. */
  boolean begin(Instant time) {
    if (hasBegun) {
      return false;
    }
    follower.begin(time);
    hasBegun = true;
    return true;
  }

  /** {@code awaitVisible} returns once a query would see the transaction. */
  void commit(CursorValue at, Runnable awaitVisible) {
    if (isLive && sharedKeys != null) {
      failOnBadValue(() -> sharedKeys.endTransaction(awaitVisible));
    }
    if (isLive) {
      // The files are checked once, against all of this pass. The log may still use old column
      // names.
      follower.commit(at, () -> CheckpointJson.write(now.withColumns(then.columns())));
      position = at.number().longValue();
    }
    hasBegun = false;
  }

  /** Does work on rows. A value that cannot be read ends this follower's part, and no other's. */
  void failOnBadValue(Runnable work) {
    try {
      work.run();
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.VALUE_DOES_NOT_FIT
          && e.problem().code() != ErrorCode.READ_FAILED) {
        throw e;
      }
      fail(e.problem());
    }
  }

  void rollback() {
    if (hasBegun) {
      follower.rollback();
    }
    hasBegun = false;
  }

  void truncate(Set<Long> emptied) {
    emptied.stream().filter(oids::contains).forEach(oid -> activityOf(oid).addTruncate());
    boolean isWhole =
        (storage.hidesParts() && emptied.contains(now.table()))
            || now.parts().stream().allMatch(part -> emptied.contains(part.oid()));
    if (isWhole) {
      follower.truncate();
    } else if (follower.takesDeletes()) {
      stop("some of its partitions were truncated, and the log does not tell which rows they had");
    }
  }

  /** Learns which partition a change was made in, where the log gives it as the table's own. */
  void changedThrough(long partition) {
    if (follower.takesDeletes() && !oids.contains(partition)) {
      stop(PART_GONE);
    }
  }

  /** Ends a pass that went to its end. */
  void finish() {
    if (isLive) {
      storage.gap(follower.takesDeletes()).ifPresent(this::stop);
    }
    if (isLive && sharedKeys != null) {
      failOnBadValue(() -> sharedKeys.findRepeat().ifPresent(this::fail));
    }
    // Changes that came before a bad value are loaded, and their position has the new files.
    if (!hasGap) {
      columns.finish(storage);
    }
    if (isLive) {
      follower.updateContext(CheckpointJson.write(now.withParts(storage.partsToRemember())));
    }
  }

  /** {@code why} completes "changes would be missed, because". */
  void stop(String why) {
    fail(ChangeLog.gap(read(), why));
  }

  void fail(Problem problem) {
    isLive = false;
    hasGap |= problem.code() == ErrorCode.LOG_GAP;
    follower.fail(problem);
  }
}
