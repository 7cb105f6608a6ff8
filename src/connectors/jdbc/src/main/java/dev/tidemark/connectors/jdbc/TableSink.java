package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Writes to a database table. The table's rows and its ledger change in one transaction. */
public final class TableSink implements Sink {
  private final WriteSpec write;
  private final JdbcSession session;
  private final TargetTable table;
  private final StagingArea stage;
  private final TableLedger ledger;
  private final WriteErrorAdvice advice;

  public TableSink(WriteSpec write, JdbcSession session, TargetTable table, StagingArea stage) {
    if (table.simpleName().toLowerCase(Locale.ROOT).startsWith("tidemark_")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "tables named tidemark_... are Tidemark's own",
          write.place(),
          "choose another name for " + write.key());
    }
    this.write = write;
    this.session = session;
    this.table = table;
    this.stage = stage;
    ledger = new TableLedger(session, table, write.project());
    advice = new WriteErrorAdvice(table, write);
  }

  @Override
  public SinkLedger ledger() {
    return advice.withAdvice(ledger::readAgainstTable);
  }

  @Override
  public List<Problem> check(SinkLoad load) {
    return advice.withAdvice(
        () -> {
          table.checkNames(load.staged().plus(StagingArea.TAG_COLUMN));
          return new TargetSchemaUpdater(session, table, write, load).check();
        });
  }

  @Override
  public void checkAccess() {
    List<String> grants = table.missingGrants(write);
    if (!grants.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "the user lacks grants that writing " + write.key() + " needs",
          write.place(),
          WriteErrorAdvice.grant(grants));
    }
  }

  @Override
  public void prepare(SinkLoad load) {
    advice.withAdvice(
        () -> {
          stage.prepare(load);
          return load;
        });
  }

  @Override
  public StagingWriter stage(SinkLoad load, int split) {
    return stage.writer(load, split);
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position) {
    return advice.withAdvice(() -> publishOrSwap(load, receipts, position));
  }

  private RowCounts publishOrSwap(SinkLoad load, List<StagingReceipt> receipts, String position) {
    TargetSchemaUpdater schemaUpdater = new TargetSchemaUpdater(session, table, write, load);
    if (table.commitsOnDdl()) {
      updateSchemaFirst(schemaUpdater);
    }
    RowCounts counts;
    try {
      counts = commit(schemaUpdater, receipts, position, false);
    } catch (TidemarkException e) {
      // Rows rarely swap unique values, so the slower merge runs only after a unique violation.
      if (load.merge() == null
          || load.keepsHistory()
          || !WriteErrorAdvice.isUniqueViolation(table, e)) {
        throw e;
      }
      counts = commit(schemaUpdater, receipts, position, true);
    }
    stage.discard(load);
    return counts;
  }

  private RowCounts commit(
      TargetSchemaUpdater schemaUpdater,
      List<StagingReceipt> receipts,
      String position,
      boolean swaps) {
    SinkLoad load = schemaUpdater.load();
    // A failed transaction closes its connection, so each attempt must preload again.
    stage.preload(load, receipts);
    try {
      return session.transaction(
          table.begin(),
          () -> {
            SinkLedger before = ledger.lock();
            if (before.hasPublished(load)) {
              return before.counts();
            }
            before.requireEpochOf(load);
            RowCounts changed = new StagePublisher(schemaUpdater, stage).apply(receipts, swaps);
            ledger.commit(load, position, changed);
            return changed;
          });
    } catch (ValueMismatchException e) {
      throw e.explain(advice, load);
    }
  }

  /** If the load fails after this, it leaves an empty table or new columns, but no rows. */
  private void updateSchemaFirst(TargetSchemaUpdater schemaUpdater) {
    ledger.create();
    if (ledger.read().epoch() == schemaUpdater.load().epoch()) {
      schemaUpdater.createOrAlter(!schemaUpdater.exists());
    }
  }

  @Override
  public Optional<RowCounts> abandon(SinkLoad load) {
    return advice.withAdvice(() -> fenceAndDiscard(load));
  }

  private Optional<RowCounts> fenceAndDiscard(SinkLoad load) {
    if (table.commitsOnDdl()) {
      ledger.create();
    }
    Optional<RowCounts> published =
        session.transaction(
            table.begin(),
            () -> {
              SinkLedger before = ledger.lock();
              if (before.epoch() == load.epoch()) {
                ledger.raiseEpoch();
              }
              return before.hasPublished(load) ? Optional.of(before.counts()) : Optional.empty();
            });
    stage.discard(load);
    return published;
  }

  @Override
  public void removeStaging() {
    stage.sweep();
  }

  @Override
  public void close() {
    session.close();
  }
}
