package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A sink that is a table. Its rows and its ledger change in one transaction. */
public final class TableSink implements Sink {
  private final WriteSpec write;
  private final Session session;
  private final Table table;
  private final Stage stage;
  private final TableLedger ledger;

  public TableSink(WriteSpec write, Session session, Table table, Stage stage) {
    if (table.simpleName().toLowerCase(Locale.ROOT).startsWith("tidemark_")) {
      throw new TidemarkException(
          Code.BAD_VALUE,
          "tables named tidemark_... are Tidemark's own",
          write.place(),
          "choose another name for " + write.key());
    }
    this.write = write;
    this.session = session;
    this.table = table;
    this.stage = stage;
    ledger = new TableLedger(session, table, write.project());
  }

  @Override
  public Ledger ledger() {
    Ledger found = ledger.exists() ? ledger.read() : Ledger.EMPTY;
    boolean gone =
        table.columnsOf(table.simpleName()).isEmpty()
            || (found.leftRows()
                && session.first(table.limitOne("SELECT 1 FROM " + table.name())).isEmpty());
    return gone ? found.forgotten() : found;
  }

  @Override
  public List<Problem> check(Load load) {
    table.checkNames(load.staged().plus(Column.of(Stage.TAG, DataType.of(Kind.BIGINT))));
    return new TableShape(session, table, write, load).check();
  }

  @Override
  public void checkAccess() {
    List<String> grants = table.missingGrants(write);
    if (!grants.isEmpty()) {
      throw new TidemarkException(
          Code.WRITE_FAILED,
          "the user lacks grants that writing " + write.key() + " needs",
          write.place(),
          "have an administrator run " + String.join("; ", grants));
    }
  }

  @Override
  public void prepare(Load load) {
    stage.prepare(load);
  }

  @Override
  public StagingWriter stage(Load load, int split) {
    return stage.writer(load, split);
  }

  @Override
  public Counts publish(Load load, List<Receipt> receipts, String position) {
    TableShape shape = new TableShape(session, table, write, load);
    if (table.commitsOnDdl()) {
      shapeFirst(shape);
    }
    Counts counts =
        session.transaction(
            table.begin(),
            () -> {
              Ledger before = ledger.lock();
              if (before.holds(load)) {
                return before.counts();
              }
              before.requireEpochOf(load);
              Counts changed = new Publication(shape, stage).apply(receipts);
              ledger.commit(load, position, changed);
              return changed;
            });
    stage.discard(load);
    return counts;
  }

  /** A load that fails after this leaves an empty table or new columns, and no row of its own. */
  private void shapeFirst(TableShape shape) {
    ledger.create();
    if (ledger.read().epoch() != shape.load().epoch()) {
      return;
    }
    shape.fit(!shape.exists());
  }

  @Override
  public Optional<Counts> abandon(Load load) {
    if (table.commitsOnDdl()) {
      ledger.create();
    }
    Optional<Counts> published =
        session.transaction(
            table.begin(),
            () -> {
              Ledger before = ledger.lock();
              if (before.epoch() == load.epoch()) {
                ledger.raiseEpoch();
              }
              return before.holds(load) ? Optional.of(before.counts()) : Optional.empty();
            });
    stage.discard(load);
    return published;
  }

  @Override
  public void sweep() {
    stage.sweep();
  }

  @Override
  public void close() {
    session.close();
  }
}
