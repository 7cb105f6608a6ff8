package dev.tidemark.engine.log;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.stream.Stream;

/**
 * An entity that is to be read from its log, and what its sinks need.
 *
 * @param groups the positions that its sinks stand at
 */
record LogSubscription(
    FlowInput input,
    List<FlowOutput> outputs,
    SourceProjection projection,
    String origin,
    List<ReadPosition> groups,
    String fixForOmittedValues) {
  String key() {
    return input.key().toString();
  }

  boolean keepsHistory() {
    return histories().findAny().isPresent();
  }

  /** Whether some sink could be left short by a change that lacks an unchanged value. */
  boolean needsEveryValue(ChangeKind change) {
    return histories()
            .anyMatch(
                output ->
                    output.query().route() != QueryRoute.PLAIN
                        || !projection.hasOmittedValues(output))
        || (change == ChangeKind.PATCH && !outputs.stream().allMatch(projection::hasOmittedValues));
  }

  private Stream<FlowOutput> histories() {
    return outputs.stream().filter(output -> output.write().strategy() == WriteStrategy.SCD2);
  }

  /** Whether a TRUNCATE leaves no trace of what came before it in any sink. */
  boolean allSinksMirror() {
    return !keepsHistory() && everySink(OnDelete.DELETE);
  }

  boolean everySink(OnDelete onDelete) {
    return outputs.stream().allMatch(output -> output.write().onDelete() == onDelete);
  }
}
