package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run did for one flow, summed over all its jobs.
 *
 * @param sources what was read, by entity key
 * @param sinks the row counts of the sinks that published, by key
 * @param slices how many slices were committed
 * @param failedChecks the freshness checks that failed; they do not prevent a commit
 */
public record FlowOutcome(
    Flow flow,
    Map<String, SourceOutcome> sources,
    Map<String, RowCounts> sinks,
    int slices,
    Duration duration,
    @Nullable JobFailure failure,
    List<Problem> failedChecks) {
  /** What was read from one entity, with its stored watermark before and after the run. */
  public record SourceOutcome(
      long rows,
      @Nullable CursorValue before,
      @Nullable CursorValue after,
      @Nullable CursorValue start,
      @Nullable CursorValue goal,
      boolean caughtUp) {
    public static final SourceOutcome NONE = new SourceOutcome(0, null, null, null, null, false);
  }

  /** A flow that has failed before it could start. */
  public static FlowOutcome refused(Flow flow, Problem problem) {
    return new FlowOutcome(
        flow, Map.of(), Map.of(), 0, Duration.ZERO, new JobFailure(problem, null), List.of());
  }

  /** All the problems that make the run fail. */
  public List<Problem> errors() {
    return Stream.concat(Stream.ofNullable(failure).map(JobFailure::problem), failedChecks.stream())
        .toList();
  }

  public SourceOutcome of(FlowInput input) {
    return sources.getOrDefault(input.stateKey(), SourceOutcome.NONE);
  }
}
