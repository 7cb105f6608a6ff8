package dev.tidemark.pipelines.run;

import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.job.JobFailure;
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
 * @param stale the checks of freshness that failed, which held nothing back
 */
public record FlowOutcome(
    Flow flow,
    Map<String, SourceOutcome> sources,
    Map<String, RowCounts> sinks,
    int slices,
    Duration took,
    @Nullable JobFailure failure,
    List<Problem> stale) {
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
    return Stream.concat(Stream.ofNullable(failure).map(JobFailure::problem), stale.stream())
        .toList();
  }

  public SourceOutcome of(FlowInput input) {
    return sources.getOrDefault(input.key().toString(), SourceOutcome.NONE);
  }

  public boolean caughtUp() {
    return failure == null && sources.values().stream().allMatch(SourceOutcome::caughtUp);
  }
}
