package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity whose changes are to be read from a log, and what its sinks need.
 *
 * @param groups the position of each sink group
 */
record LogSubscription(
    FlowInput input,
    List<FlowOutput> outputs,
    SourceProjection projection,
    String origin,
    List<ReadPosition> groups,
    String fixForOmittedValues) {
  String key() {
    return input.stateKey();
  }

  SpooledBacklog backlog(
      ScratchFolder spool, List<ChangeLogSlice> slices, @Nullable Problem error) {
    return new SpooledBacklog(projection, origin, spool, groups, slices, error, null);
  }

  boolean keepsHistory() {
    return histories().findAny().isPresent();
  }

  boolean hasFeed() {
    return outputs.stream().anyMatch(FlowOutput::appends);
  }

  /** Whether a sink could get a wrong row from a change that omits an unchanged value. */
  boolean needsEveryValue(ChangeKind change) {
    return hasFeed()
        || histories()
            .anyMatch(
                output ->
                    output.query().route() != QueryRoute.PLAIN
                        || !projection.hasOmittedValues(output))
        || (change == ChangeKind.PATCH && !outputs.stream().allMatch(projection::hasOmittedValues));
  }

  private Stream<FlowOutput> histories() {
    return outputs.stream().filter(output -> output.write().strategy() == WriteStrategy.SCD2);
  }

  /** Whether a TRUNCATE removes all earlier rows from every sink. */
  boolean allSinksMirror() {
    return !keepsHistory() && everySink(OnDelete.DELETE);
  }

  boolean everySink(OnDelete onDelete) {
    return outputs.stream().allMatch(output -> output.write().onDelete() == onDelete);
  }
}
