package dev.tidemark.pipelines.job;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Remark;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job did.
 *
 * @param reads by entity, what its committed slices read
 * @param writes by key, the sinks that published
 * @param slices how many were committed
 * @param refusedTogether whether the failure came from publishing several slices as one
 */
public record Report(
    Map<String, Read> reads,
    Map<String, Counts> writes,
    int slices,
    boolean refusedTogether,
    List<Problem> warnings,
    @Nullable Failure failure)
    implements Serializable {
  /**
   * One entity's part.
   *
   * @param rows those that were new to some sink
   * @param goal the highest cursor that there was to load
   * @param remarks what its readers had to say
   */
  public record Read(long rows, @Nullable CursorValue goal, boolean caughtUp, List<Remark> remarks)
      implements Serializable {}

  public static Report failed(Failure failure) {
    return new Report(Map.of(), Map.of(), 0, false, List.of(), failure);
  }

  /** What readers had to say of the slices that were committed. */
  public List<Remark> remarks() {
    return slices == 0
        ? List.of()
        : reads.values().stream().flatMap(read -> read.remarks().stream()).toList();
  }
}
