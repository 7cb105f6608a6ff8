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
 * Tracks one consumer during a pass over the log: its position, and whether its table still matches
 * its checkpoint.
 */
final class WalTableTracker {
  private static final String PART_GONE =
      "a partition or child table was dropped or detached, and its rows are not in the log as"
          + " deletes";

  private final CapturedTable table;
  private final ChangeConsumer consumer;
  private final TableCheckpoint previous;
  private TableCheckpoint current;
  private final Set<Long> oids = new HashSet<>();
  private final Schema nativeSchema;
  private final TableRewriteDetector rewrites;
  private final ColumnChangeDetector columnChanges;
  private final @Nullable DuplicateKeyTracker duplicateKeys;
  private long position;
  private boolean isLive = true;
  private boolean hasGap;
  private boolean hasBegun;

  WalTableTracker(JdbcSession session, ChangeConsumer consumer) {
    this.consumer = consumer;
    table = new CapturedTable(session, read());
    previous = CheckpointJson.read(consumer.checkpoint(), TableCheckpoint.class);
    current = table.checkpoint();
    position = consumer.checkpoint().position().number().longValue();
    nativeSchema = PostgresTypes.describe(session, table.name());
    oids.add(current.table());
    Stream.concat(previous.parts().stream(), current.parts().stream())
        .forEach(part -> oids.add(part.oid()));
    table.gap(previous, current).ifPresent(this::fail);
    if (consumer.takesDeletes()
        && !current.partsByOid().keySet().containsAll(previous.partsByOid().keySet())) {
      stop(PART_GONE);
    }
    consumer.columns().names().forEach(this::checkColumn);
    // A stopped consumer needs no evidence, and collecting the evidence can scan the table.
    rewrites = new TableRewriteDetector(table, isLive ? previous : current, current);
    columnChanges = new ColumnChangeDetector(table, consumer, previous, current);
    duplicateKeys =
        DuplicateKeyTracker.of(table, consumer, !table.isPartitioned() && oids.size() > 1);
    if (isLive && !rewrites.dependsOnLog()) {
      rewrites.gap(consumer.takesDeletes()).ifPresent(this::stop);
    }
    if (isLive) {
      columnChanges.start(rewrites);
    }
  }

  private void checkColumn(String name) {
    TableCheckpoint.Attribute column = current.column(name).orElse(null);
    if (column == null || !nativeSchema.names().contains(name)) {
      fail(ChangeLogSupport.alteredDuringRun(read()));
    } else if (previous.column(name).filter(old -> old.number() != column.number()).isPresent()) {
      stop(
          Problem.quote(name)
              + " now names another column, and the log does not distinguish the two");
    }
  }

  /** Whether rows of the table were counted, so that the pass must include their changes. */
  boolean hasCountedRows() {
    return rewrites.dependsOnLog();
  }

  /** Sets the end of the pass, and checks that the checkpoint belongs to the same history. */
  void setEnd(CursorValue end, WalHistoryValidator history) {
    history.gap(read(), previous.wal(), end).ifPresent(this::fail);
    current = current.withWal(history.at(end));
    // A partition may have been created since the table was looked at.
    oids.addAll(table.partNames().keySet());
  }

  /** Returns a column as it was at the checkpoint, or empty if it was added later. */
  Optional<TableCheckpoint.Attribute> previousColumn(String name) {
    return current.column(name).flatMap(column -> previous.column(column.number()));
  }

  ChangeConsumer consumer() {
    return consumer;
  }

  CapturedTable table() {
    return table;
  }

  ReadSpec read() {
    return consumer.table();
  }

  /** Returns the decoder for the logged values of one of the consumer's columns. */
  PostgresTextDecoder decoder(Column column) {
    Column described = nativeSchema.get(nativeSchema.indexOf(column.name()));
    String itemType =
        column.kind() == TypeKind.LIST && described.nativeType() == null
            ? table.baseTypeOfItems(column.name())
            : "";
    return columnChanges.sampling(
        column.name(), PostgresTextDecoder.of(column, described, itemType));
  }

  WalActivityCounter activityOf(long part) {
    return rewrites.activityOf(part);
  }

  @Nullable DuplicateKeyTracker duplicateKeys() {
    return duplicateKeys;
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

  /** Begins a transaction on the consumer. Returns false if it has already begun. */
  boolean begin(Instant time) {
    if (hasBegun) {
      return false;
    }
    consumer.begin(time);
    hasBegun = true;
    return true;
  }

  /** {@code awaitVisible} returns once a query would see the transaction. */
  void commit(CursorValue at, Runnable awaitVisible) {
    if (isLive && duplicateKeys != null) {
      failOnBadValue(() -> duplicateKeys.endTransaction(awaitVisible));
    }
    if (isLive) {
      // The files are checked once, against the whole pass. The old columns are stored, because the
      // rest of the log may still use their names.
      consumer.commit(at, () -> CheckpointJson.write(current.withColumns(previous.columns())));
      position = at.number().longValue();
    }
    hasBegun = false;
  }

  /** Runs work on rows. An unreadable value stops only this consumer. */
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
      consumer.rollback();
    }
    hasBegun = false;
  }

  void truncate(Set<Long> emptied) {
    emptied.stream().filter(oids::contains).forEach(oid -> activityOf(oid).addTruncate());
    boolean isWhole =
        (rewrites.hidesParts() && emptied.contains(current.table()))
            || current.parts().stream().allMatch(part -> emptied.contains(part.oid()));
    if (isWhole) {
      consumer.truncate();
    } else if (consumer.takesDeletes()) {
      stop("some of its partitions were truncated, and the log does not tell which rows they had");
    }
  }

  /** Checks the partition of a change that the log reports as a change to the root table. */
  void changedThrough(long partition) {
    if (consumer.takesDeletes() && !oids.contains(partition)) {
      stop(PART_GONE);
    }
  }

  /** Runs the final checks of a pass that reached its end. */
  void finish() {
    if (isLive) {
      rewrites.gap(consumer.takesDeletes()).ifPresent(this::stop);
    }
    if (isLive && duplicateKeys != null) {
      failOnBadValue(() -> duplicateKeys.findRepeat().ifPresent(this::fail));
    }
    // Changes that came before a bad value are loaded, and their position has the new files.
    if (!hasGap) {
      columnChanges.finish(rewrites);
    }
    if (isLive) {
      consumer.updateContext(CheckpointJson.write(current.withParts(rewrites.partsToStore())));
    }
  }

  /** {@code why} completes "changes would be missed, because". */
  void stop(String why) {
    fail(ChangeLog.gap(read(), why));
  }

  void fail(Problem problem) {
    isLive = false;
    hasGap |= problem.code() == ErrorCode.LOG_GAP;
    consumer.fail(problem);
  }
}
