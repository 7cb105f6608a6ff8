package dev.tidemark.api;

import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run did to one flow, which is a set of sources and sinks that commit together.
 *
 * @param started false if the flow was skipped because the run had stopped
 * @param slices how many slices were committed
 * @param failure why the load did not reach its end; null if it did
 * @param failedChecks the freshness checks that failed after the load
 */
public record FlowResult(
    boolean started,
    List<SourceResult> sources,
    List<SinkResult> sinks,
    int slices,
    Duration duration,
    @Nullable Problem failure,
    List<Problem> failedChecks) {
  /** All that makes the run fail. */
  public List<Problem> errors() {
    return Stream.concat(Stream.ofNullable(failure), failedChecks.stream()).toList();
  }
}
