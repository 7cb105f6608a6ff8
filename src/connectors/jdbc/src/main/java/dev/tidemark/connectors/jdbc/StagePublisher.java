package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Moves the rows of one load from its stage into its table, inside the caller's transaction. */
final class StagePublisher {
  private final TargetSchemaUpdater shape;
  private final JdbcSession session;
  private final TargetTable table;
  private final SinkLoad load;
  private final StagingArea stage;

  StagePublisher(TargetSchemaUpdater shape, StagingArea stage) {
    this.shape = shape;
    this.stage = stage;
    session = shape.session();
    table = shape.table();
    load = shape.load();
  }

  /** With {@code swaps}, a merge takes the slower steps that let rows exchange unique values. */
  RowCounts apply(List<StagingReceipt> receipts, boolean swaps) {
    String staged = stage.open(load, receipts);
    long rows = StagingReceipt.totalRows(receipts);
    boolean isNew = !shape.exists();
    // Adding the primary key checks the keys too, so try that before paying for a check of our own.
    if (isNew && !load.hasLogChanges() && !load.keepsHistory() && stage.become(load)) {
      shape.fit(false);
      return new RowCounts(rows, 0, 0, 0);
    }
    OptionalLong replaced =
        !isNew && load.empties() && load.reload() == null && load.merge() == null
            ? stage.replace(load)
            : OptionalLong.empty();
    if (replaced.isPresent()) {
      return new RowCounts(rows, 0, replaced.getAsLong(), 0);
    }
    if (!table.commitsOnDdl()) {
      shape.fit(isNew);
    }
    List<TargetColumn> columns = shape.columns();
    requireShaped(columns);
    columns.stream()
        .filter(column -> load.key().columns().contains(column.staged()))
        .forEach(table::checkKey);
    StageTransfer transfer = new StageTransfer(shape, staged, columns, rows);
    RowCounts cleared = new RowCounts(0, 0, isNew ? 0 : clear(transfer), 0);
    RowCounts counts;
    if (load.merge() == null) {
      transfer.requireFit();
      counts = transfer.append();
    } else {
      counts =
          load.keepsHistory()
              ? new Scd2Writer(transfer).apply()
              : new TableMerger(transfer, swaps).apply();
    }
    stage.requireUnchanged(load, transfer.rows());
    return counts.plus(cleared);
  }

  /** A table that was shaped before the transaction could have been changed since. */
  private void requireShaped(List<TargetColumn> columns) {
    if (columns.size() < load.published().size()) {
      throw new TidemarkException(
          ErrorCode.SCHEMA_CHANGED,
          table.name() + " was dropped or altered during the load",
          "run again");
    }
  }

  private long clear(StageTransfer transfer) {
    SinkLoad.Reload reload = load.reload();
    if (reload == null) {
      if (!load.empties()) {
        return 0;
      }
      long removed = table.empty();
      transfer.writes.requireNone(table.name());
      return removed;
    }
    Optional<String> other = table.findCascade();
    if (other.isPresent()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          Strings.format(
              "removing a range of %s to load it again would change %s too, through its foreign"
                  + " key",
              table.name(), Problem.quote(other.get())),
          "use strategy: 'merge', or drop that foreign key");
    }
    TargetColumn cursor =
        transfer.columns.stream()
            .filter(column -> column.staged().name().equals(reload.column()))
            .findFirst()
            .orElseThrow();
    String range = table.name() + " WHERE " + table.within(cursor, reload.interval());
    long removed = session.execute("DELETE FROM " + range);
    transfer.writes.requireNone(range);
    return removed;
  }
}
