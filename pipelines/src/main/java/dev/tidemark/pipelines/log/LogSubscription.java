package dev.tidemark.pipelines.log;

import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.plan.SourceProjection;
import dev.tidemark.sql.QueryRoute;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.stream.Stream;

/**
 * An entity that is to be read from its log, and what its sinks need.
 *
 * @param lanes the positions that its sinks stand at
 */
record LogSubscription(
    FlowInput input,
    List<FlowOutput> outputs,
    SourceProjection layout,
    String origin,
    List<ReadPosition> lanes) {
  String key() {
    return input.key().toString();
  }

  boolean keepsHistory() {
    return histories().findAny().isPresent();
  }

  /** Whether some sink could be left short by a change that lacks an unchanged value. */
  boolean needsEveryValue(ChangeKind change) {
    return histories()
            .anyMatch(output -> output.query().route() != QueryRoute.PLAIN || !layout.fills(output))
        || (change == ChangeKind.PATCH && !outputs.stream().allMatch(layout::fills));
  }

  private Stream<FlowOutput> histories() {
    return outputs.stream().filter(output -> output.write().strategy() == WriteStrategy.SCD2);
  }

  /** Whether a TRUNCATE leaves no trace of what came before it in any sink. */
  boolean isMirrored() {
    return !keepsHistory() && everySink(OnDelete.DELETE);
  }

  boolean everySink(OnDelete onDelete) {
    return outputs.stream().allMatch(output -> output.write().onDelete() == onDelete);
  }
}
