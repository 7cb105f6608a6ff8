package dev.tidemark.pipelines.run;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.Input;
import dev.tidemark.pipelines.job.Failure;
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
public record FlowResult(
    Flow flow,
    Map<String, SourceResult> sources,
    Map<String, Counts> sinks,
    int slices,
    Duration took,
    @Nullable Failure failure,
    List<Problem> stale) {
  /** One entity's part. The watermarks are those that state held at the start and at the end. */
  public record SourceResult(
      long rows,
      @Nullable CursorValue before,
      @Nullable CursorValue after,
      @Nullable CursorValue goal,
      boolean caughtUp) {
    public static final SourceResult NONE = new SourceResult(0, null, null, null, false);
  }

  /** All that makes the run fail. */
  public List<Problem> errors() {
    return Stream.concat(Stream.ofNullable(failure).map(Failure::problem), stale.stream()).toList();
  }

  public SourceResult of(Input input) {
    return sources.getOrDefault(input.key().toString(), SourceResult.NONE);
  }

  public boolean caughtUp() {
    return failure == null && sources.values().stream().allMatch(SourceResult::caughtUp);
  }
}
