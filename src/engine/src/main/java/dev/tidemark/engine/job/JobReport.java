package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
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
public record JobReport(
    Map<String, Read> reads,
    Map<String, RowCounts> writes,
    int slices,
    boolean refusedTogether,
    List<Problem> warnings,
    @Nullable JobFailure failure)
    implements Serializable {
  /**
   * One entity's part.
   *
   * @param rows those that were new to some sink
   * @param goal the highest cursor that there was to load
   * @param remarks what its readers had to say
   */
  public record Read(
      long rows, @Nullable CursorValue goal, boolean caughtUp, List<CountedWarning> remarks)
      implements Serializable {}

  public static JobReport failed(JobFailure failure) {
    return new JobReport(Map.of(), Map.of(), 0, false, List.of(), failure);
  }

  /** What readers had to say of the slices that were committed. */
  public List<CountedWarning> remarks() {
    return slices == 0
        ? List.of()
        : reads.values().stream().flatMap(read -> read.remarks().stream()).toList();
  }
}
