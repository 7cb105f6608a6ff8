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
 * What a job did. The component names are written to the state store as JSON.
 *
 * @param reads what the committed slices read, by entity
 * @param writes the row counts of the sinks that published, by key
 * @param slices how many slices were committed
 * @param refusedTogether whether a sink failed while it published several slices in one commit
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
   * What was read from one entity.
   *
   * @param rows how many rows were new to at least one sink
   * @param start where the first slice ends, from which a backfill's progress is measured
   * @param goal the highest cursor that was available to load
   * @param remarks the warnings of the entity's readers
   */
  public record Read(
      long rows,
      @Nullable CursorValue start,
      @Nullable CursorValue goal,
      boolean caughtUp,
      List<CountedWarning> remarks)
      implements Serializable {}

  public static JobReport failed(JobFailure failure) {
    return new JobReport(Map.of(), Map.of(), 0, false, List.of(), failure);
  }

  /** The readers' warnings about the committed slices. */
  public List<CountedWarning> remarks() {
    return slices == 0
        ? List.of()
        : reads.values().stream().flatMap(read -> read.remarks().stream()).toList();
  }
}
