package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.sqlserver.CaptureCheckpoint.KnownColumn;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * Checks that the change tables hold all changes to a table since a stored position. They do not
 * after a restore, after the table was replaced, or after DDL that changed its rows.
 */
final class CaptureGapDetector {
  private final JdbcSession session;
  private final ReadSpec read;
  private final CaptureInstances captures;
  private final CaptureJobStatus job;
  private final CursorValue head;
  private final long tableId;
  private final List<CatalogColumn> columns;

  /** {@code head} is where the log ends now. */
  CaptureGapDetector(
      JdbcSession session, ReadSpec read, CaptureInstances captures, CursorValue head) {
    this.session = session;
    this.read = read;
    this.captures = captures;
    this.head = head;
    job = new CaptureJobStatus(session);
    tableId = session.number("SELECT COALESCE(" + TSql.objectId(captures.table()) + ", 0)");
    if (tableId == 0) {
      throw SqlServerTableSource.noSuchTable(session, read);
    }
    columns = CatalogColumn.listOf(session, captures.table());
  }

  List<CatalogColumn> columns() {
    return columns;
  }

  /** Returns the JSON to store with the position {@code head}. */
  String checkpointContext() {
    List<KnownColumn> known = columns.stream().map(KnownColumn::of).toList();
    String time = job.commitTime(head.toString()).map(LocalDateTime::toString).orElse(null);
    return CheckpointJson.write(new CaptureCheckpoint(head.toString(), time, tableId, known));
  }

  /**
   * Returns the capture instances with the changes after a checkpoint. Throws if there is a gap.
   */
  List<CaptureInstances.Instance> instancesAfter(LogCheckpoint checkpoint) {
    CaptureCheckpoint stored = CheckpointJson.read(checkpoint, CaptureCheckpoint.class);
    if (stored.table() != null && stored.table() != tableId) {
      throw gap("another table has taken its name");
    }
    CursorValue position = checkpoint.position();
    if (position.isAbove(head) && position.isAbove(captures.configured().first())) {
      throw TSql.isReadOnly(session)
          ? new TidemarkException(
              ErrorCode.LOG_NOT_READY,
              "the read-only database of " + read.key() + " is behind the stored " + position,
              read.place(),
              "let the replica catch up, or connect to the primary")
          : gap("the log ends before the stored " + position + ", as after a restore");
    }
    List<CaptureInstances.Instance> instances = captures.covering(position);
    CursorValue oldestKept = instances.get(0).first();
    requireCommit(position, Optional.empty(), oldestKept);
    if (stored.commit() != null && stored.committedAt() != null) {
      CursorValue commit = CursorType.CDC_LSN.parse(stored.commit());
      requireCommit(commit, Optional.of(stored.committedAt()), oldestKept);
    }
    return instances;
  }

  /**
   * Capture stays on after a restore, and new commits get positions that were used before. A
   * position below {@code oldestKept} may be missing: it was cleaned up, or a snapshot started
   * there.
   */
  private void requireCommit(CursorValue position, Optional<String> time, CursorValue oldestKept) {
    Optional<String> found = job.commitTime(position.toString()).map(LocalDateTime::toString);
    if (found.isEmpty() ? !oldestKept.isAbove(position) : time.isPresent() && !found.equals(time)) {
      throw gap(
          "the commit that was read at " + position + " is no longer there, as after a restore");
    }
  }

  /** Fails or warns if DDL after the consumer's checkpoint has changed rows that were loaded. */
  void checkDdl(ChangeConsumer consumer) {
    DdlHistory history =
        DdlHistory.between(session, tableId, consumer.checkpoint().position(), head);
    // Rows that were switched out matter only to a sink that applies deletes.
    if (consumer.takesDeletes()
        ? history.switchesPartition()
        : history.switchesInto(TSql.name(read).table())) {
      throw gap("ALTER TABLE ... SWITCH has moved rows, which SQL Server does not capture");
    }
    CaptureCheckpoint stored = CheckpointJson.read(consumer.checkpoint(), CaptureCheckpoint.class);
    List<KnownColumn> known = requireNonNullElse(stored.columns(), List.of());
    for (CatalogColumn column : columns) {
      if (!consumer.columns().names().contains(column.name())) {
        continue;
      }
      Optional<KnownColumn> before =
          known.stream().filter(old -> old.name().equals(column.name())).findFirst();
      if (before.isPresent() && before.get().number() != column.id()) {
        throw gap("its column " + Problem.quote(column.name()) + " was dropped and added again");
      }
      if (before
          .map(old -> history.mayHaveChangedValues(column, SqlServerType.parse(old.type())))
          .orElseGet(() -> history.changesTypeOf(column))) {
        consumer.warn(ChangeLogSupport.typeChangeWarning(read, column.name()));
      }
    }
  }

  private TidemarkException gap(String why) {
    return new TidemarkException(ChangeLog.gap(read, why));
  }
}
