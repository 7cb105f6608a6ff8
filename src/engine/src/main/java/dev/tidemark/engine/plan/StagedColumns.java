package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;

/** Lists the columns that a sink stages, before those of a change log. */
final class StagedColumns {
  private StagedColumns() {}

  /** Returns the query's columns, then the audit columns, then the merge order column. */
  static Schema of(Flow flow, FlowOutput output, BoundQuery bound, boolean merges) {
    Schema published = bound.published();
    List<Column> columns = new ArrayList<>(published.columns());
    if (output.write().options().get(WriteSpec.AUDIT)) {
      boolean fromFiles =
          !flow.isExternal()
              && flow.inputs().stream()
                  .filter(input -> output.reads(input.key()))
                  .anyMatch(input -> input.read().connection().has(Capability.READS_FILES));
      Schema audit = Schema.of(AuditColumns.LOADED_AT, AuditColumns.RUN_ID);
      for (Column column : (fromFiles ? audit.plus(AuditColumns.SOURCE_FILE) : audit).columns()) {
        if (published.names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
          throw new TidemarkException(
              ErrorCode.BAD_NAMES,
              "'audit' adds "
                  + Problem.quote(column.name())
                  + " to "
                  + output.key()
                  + ", but the query has a column of that name",
              output.write().options().placeOf(WriteSpec.AUDIT),
              "rename that one with AS, or leave it out with EXCLUDE");
        }
        columns.add(column);
      }
    }
    if (merges) {
      bound.output().columns().stream()
          .filter(column -> column.name().equals(SinkLoad.ORDER_COLUMN))
          .map(QueryPlan::asStaged)
          .forEach(columns::add);
    }
    return new Schema(columns);
  }
}
