package dev.tidemark.pipelines.log;

import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.Strategy;
import dev.tidemark.core.log.Change;
import dev.tidemark.pipelines.flow.Input;
import dev.tidemark.pipelines.flow.Output;
import dev.tidemark.pipelines.plan.Layout;
import dev.tidemark.sql.Route;
import dev.tidemark.state.Position;
import java.util.List;
import java.util.stream.Stream;

/**
 * An entity that is to be read from its log, and what its sinks need.
 *
 * @param lanes the positions that its sinks stand at
 */
record Tail(Input input, List<Output> outputs, Layout layout, String origin, List<Position> lanes) {
  String key() {
    return input.key().toString();
  }

  boolean keepsHistory() {
    return histories().findAny().isPresent();
  }

  /** Whether some sink could be left short by a change that lacks an unchanged value. */
  boolean needsEveryValue(Change change) {
    return histories()
            .anyMatch(output -> output.query().route() != Route.PLAIN || !layout.fills(output))
        || (change == Change.PATCH && !outputs.stream().allMatch(layout::fills));
  }

  private Stream<Output> histories() {
    return outputs.stream().filter(output -> output.write().strategy() == Strategy.SCD2);
  }

  /** Whether a TRUNCATE leaves no trace of what came before it in any sink. */
  boolean isMirrored() {
    return !keepsHistory() && everySink(OnDelete.DELETE);
  }

  boolean everySink(OnDelete onDelete) {
    return outputs.stream().allMatch(output -> output.write().onDelete() == onDelete);
  }
}
