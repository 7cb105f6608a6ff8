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
 * What a run did to one flow, over all its jobs.
 *
 * @param sources by key
 * @param sinks by key, what the sinks that published were given
 * @param slices how many were committed
 * @param failedChecks the checks of freshness that failed, which held nothing back
 */
public record FlowOutcome(
    Flow flow,
    Map<String, SourceOutcome> sources,
    Map<String, RowCounts> sinks,
    int slices,
    Duration duration,
    @Nullable JobFailure failure,
    List<Problem> failedChecks) {
  /** One entity's part. The watermarks are those that state held at the start and at the end. */
  public record SourceOutcome(
      long rows,
      @Nullable CursorValue before,
      @Nullable CursorValue after,
      @Nullable CursorValue goal,
      boolean caughtUp) {
    public static final SourceOutcome NONE = new SourceOutcome(0, null, null, null, false);
  }

  /** All that makes the run fail. */
  public List<Problem> errors() {
    return Stream.concat(Stream.ofNullable(failure).map(JobFailure::problem), failedChecks.stream())
        .toList();
  }

  public SourceOutcome of(FlowInput input) {
    return sources.getOrDefault(input.key().toString(), SourceOutcome.NONE);
  }
}
