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
import java.util.function.Supplier;

/** Moves the rows of one load from its stage into its table, inside the caller's transaction. */
final class StagePublisher {
  private final TargetSchemaUpdater schemaUpdater;
  private final JdbcSession session;
  private final TargetTable table;
  private final SinkLoad load;
  private final StagingArea stage;

  StagePublisher(TargetSchemaUpdater schemaUpdater, StagingArea stage) {
    this.schemaUpdater = schemaUpdater;
    this.stage = stage;
    session = schemaUpdater.session();
    table = schemaUpdater.table();
    load = schemaUpdater.load();
  }

  /** With {@code swaps}, a merge uses the slower {@link UniqueValueSwap}. */
  RowCounts apply(List<StagingReceipt> receipts, boolean swaps) {
    return start(receipts, swaps, false).get();
  }

  /**
   * Does all but the deletes of a parent table. The result does those, and returns the counts of
   * both steps.
   */
  Supplier<RowCounts> applyUpserts(List<StagingReceipt> receipts, boolean swaps) {
    return start(receipts, swaps, schemaUpdater.write().commitGroup().orElseThrow().isParent());
  }

  private Supplier<RowCounts> start(
      List<StagingReceipt> receipts, boolean swaps, boolean deletesLast) {
    String staged = stage.open(load, receipts);
    long rows = StagingReceipt.totalRows(receipts);
    boolean isNew = !schemaUpdater.exists();
    // Adding the primary key also checks the keys, so try that before running our own check.
    if (isNew && !load.hasLogChanges() && !load.keepsHistory() && stage.renameToTarget(load)) {
      schemaUpdater.createOrAlter(false);
      schemaUpdater.creator().addIndexes();
      return () -> new RowCounts(rows, 0, 0, 0);
    }
    OptionalLong replaced =
        !isNew && load.empties() && load.reload() == null && load.merge() == null
            ? stage.replace(load)
            : OptionalLong.empty();
    if (replaced.isPresent()) {
      return () -> new RowCounts(rows, 0, replaced.getAsLong(), 0);
    }
    if (!table.commitsOnDdl()) {
      schemaUpdater.createOrAlter(isNew);
    }
    List<TargetColumn> columns = schemaUpdater.columns();
    requireAllColumns(columns);
    columns.stream()
        .filter(column -> load.key().columns().contains(column.staged()))
        .forEach(table::checkKey);
    StageTransfer transfer = new StageTransfer(schemaUpdater, staged, columns, rows);
    RowCounts cleared = new RowCounts(0, 0, isNew ? 0 : clear(transfer), 0);
    Supplier<RowCounts> rest = write(transfer, swaps, deletesLast);
    return () -> {
      RowCounts counts = rest.get();
      if (!transfer.wasCounted()) {
        stage.requireUnchanged(load, transfer.rows());
      }
      if (isNew && !table.commitsOnDdl()) {
        schemaUpdater.creator().addIndexes();
      }
      return counts.plus(cleared);
    };
  }

  private Supplier<RowCounts> write(StageTransfer transfer, boolean swaps, boolean deletesLast) {
    RowCounts counts;
    if (load.merge() == null) {
      transfer.requireFit();
      counts = transfer.append();
    } else if (deletesLast && !load.keepsHistory()) {
      return new TableMerger(transfer, swaps).applyUpserts();
    } else {
      counts =
          new NewKeyInserter(transfer, stage)
              .tryInsert()
              .orElseGet(() -> StageMerger.merge(transfer, swaps));
    }
    return () -> counts;
  }

  /** A table that was created or altered before the transaction may have changed since. */
  private void requireAllColumns(List<TargetColumn> columns) {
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
      long removed = table.removeAllRows();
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
