package dev.tidemark.spi.testing;

import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The change log of an in-memory database, with its one replication slot. As on a real server,
 * changes up to the slot's position can no longer be read. The log has the changes of transactions,
 * but not those that sinks publish.
 */
record InMemoryChangeLog(InMemoryDatabase database) implements ChangeLog, ReplicationSlot {
  /** One committed transaction. */
  record Commit(Instant time, List<InMemoryTable.Change> changes) {}

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public CursorType type() {
    return CursorType.LSN;
  }

  @Override
  public List<Prerequisite> missingPrerequisites(List<ReadSpec> tables) {
    return List.of();
  }

  @Override
  public void satisfy(Prerequisite prerequisite) {}

  @Override
  public List<String> undoStatements(ReadSpec table) {
    return List.of();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return database.table(table.entity()).primaryKey();
  }

  @Override
  public Optional<ReplicationSlot> slot() {
    return Optional.of(this);
  }

  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    return new LogCheckpoint(end(), database.now(), "");
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> consumers, Runnable alive) {
    List<Commit> commits;
    synchronized (database) {
      commits = List.copyOf(database.log);
    }
    for (ChangeConsumer consumer : consumers) {
      alive.run();
      gap(consumer.table(), consumer.checkpoint())
          .ifPresentOrElse(consumer::fail, () -> replay(commits, consumer));
    }
    return LogPositions.lsn(commits.size());
  }

  private static void replay(List<Commit> commits, ChangeConsumer consumer) {
    for (int i = consumer.checkpoint().position().number().intValueExact();
        i < commits.size();
        i++) {
      List<InMemoryTable.Change> changes =
          commits.get(i).changes().stream()
              .filter(change -> change.table().equals(consumer.table().entity()))
              .toList();
      if (!changes.isEmpty()) {
        consumer.begin(commits.get(i).time());
        changes.forEach(change -> deliver(change, consumer));
        consumer.commit(LogPositions.lsn(i + 1L));
      }
    }
  }

  private static void deliver(InMemoryTable.Change change, ChangeConsumer consumer) {
    InMemoryRow row = change.row();
    if (row == null) {
      consumer.truncate();
    } else {
      row.addTo(consumer.batch(), consumer.columns());
      consumer.add(change.kind());
    }
  }

  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint checkpoint) {
    return new ReplicationLag(
        end(),
        null,
        null,
        null,
        null,
        checkpoint == null ? null : gap(table, checkpoint).orElse(null));
  }

  private Optional<Problem> gap(ReadSpec table, LogCheckpoint checkpoint) {
    boolean isKept = confirmed().filter(slot -> !slot.isAbove(checkpoint.position())).isPresent();
    return isKept
        ? Optional.empty()
        : Optional.of(ChangeLog.gap(table, "the slot no longer holds them"));
  }

  private CursorValue end() {
    synchronized (database) {
      return LogPositions.lsn(database.log.size());
    }
  }

  @Override
  public Optional<CursorValue> confirmed() {
    synchronized (database) {
      return Optional.ofNullable(database.slot);
    }
  }

  @Override
  public boolean isLost() {
    return false;
  }

  @Override
  public Optional<CursorValue> create() {
    synchronized (database) {
      if (database.slot != null) {
        return Optional.empty();
      }
      database.slot = end();
      return confirmed();
    }
  }

  @Override
  public void confirm(CursorValue position) {
    synchronized (database) {
      database.slot = position;
    }
  }

  @Override
  public void drop() {
    synchronized (database) {
      database.slot = null;
    }
  }

  @Override
  public String dropStatement() {
    return "DROP SLOT";
  }

  @Override
  public void close() {}
}
