package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One connection to a sink's database, with the table and the stage as that connection sees them.
 */
public record TargetConnection(
    WriteSpec write, JdbcSession session, TargetTable table, StagingArea stage)
    implements AutoCloseable {
  TableLedger ledger() {
    return new TableLedger(session, table, write.project(), table.simpleName());
  }

  TargetSchemaUpdater schemaUpdater(SinkLoad load) {
    return new TargetSchemaUpdater(session, table, write, load);
  }

  /**
   * For a database whose DDL commits. A load that fails after this leaves an empty table or new
   * columns, but no rows.
   */
  void updateSchemaFirst(SinkLoad load) {
    ledger().create();
    if (ledger().read().epoch() == load.epoch()) {
      schemaUpdater(load).createOrAlter(!schemaUpdater(load).exists());
    }
  }

  <T> T transaction(Supplier<T> work) {
    return session.transaction(table.begin(), work);
  }

  /**
   * Runs a step that publishes rows, and tells it whether to use {@link UniqueValueSwap}. Rows
   * rarely swap unique values, so that slower merge runs only after a unique violation.
   */
  <T> T withSwapIfNeeded(SinkLoad load, Function<Boolean, T> publish) {
    try {
      try {
        return publish.apply(false);
      } catch (TidemarkException e) {
        if (load.merge() == null
            || load.keepsHistory()
            || !WriteErrorAdvice.isUniqueViolation(table, e)) {
          throw e;
        }
        return publish.apply(true);
      }
    } catch (ValueMismatchException e) {
      throw e.explain(new WriteErrorAdvice(table, write), load);
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
