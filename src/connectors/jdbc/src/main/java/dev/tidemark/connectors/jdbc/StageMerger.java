package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.spec.WriteSpec;

/** Merges a table of staged rows into a table of the same database, with no ledger. */
public final class StageMerger {
  private StageMerger() {}

  /**
   * Applies a load's rows to a table that has all the load's columns.
   *
   * @param stage the SQL name of a table with the staged columns and {@link StagingArea#TAG}
   * @param rows how many rows that table has
   */
  public static RowCounts merge(
      JdbcSession session,
      TargetTable table,
      WriteSpec write,
      SinkLoad load,
      String stage,
      long rows) {
    TargetSchemaUpdater schema = new TargetSchemaUpdater(session, table, write, load);
    return merge(new StageTransfer(schema, stage, schema.columns(), rows), false);
  }

  static RowCounts merge(StageTransfer transfer, boolean swaps) {
    return transfer.load.keepsHistory()
        ? new Scd2Writer(transfer).apply()
        : new TableMerger(transfer, swaps).apply();
  }
}
