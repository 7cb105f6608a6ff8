package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.CountedWarning;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one unit of work left behind: a split, or a query over a whole slice.
 *
 * @param plan the id of the plan that it was read by
 * @param unit a split's number; for a whole slice, the number of splits plus the slice's
 * @param rows for each lane, how many it took
 * @param bytes of the values that were read
 * @param warnings what its reader had to say of the rows
 * @param receipts by sink, for those that got rows
 * @param scratch by the number of a feed that needs the whole slice, the file of its rows
 */
public record StagedSplit(
    String plan,
    int unit,
    int slice,
    List<Long> rows,
    long bytes,
    SplitCursorStats stats,
    List<CountedWarning> warnings,
    Map<String, StagingReceipt> receipts,
    Map<Integer, StagingReceipt> scratch,
    @Nullable JobFailure failure)
    implements Serializable {
  static StagedSplit failed(JobPlan plan, int unit, int slice, Throwable thrown) {
    return new StagedSplit(
        plan.id(),
        unit,
        slice,
        List.of(),
        0,
        SplitCursorStats.NONE,
        List.of(),
        Map.of(),
        Map.of(),
        JobFailure.of(thrown));
  }

  /** The result of the queries that need a whole slice. */
  static StagedSplit ofWhole(JobPlan plan, int slice, Map<String, StagingReceipt> receipts) {
    return new StagedSplit(
        plan.id(),
        plan.splits().size() + slice,
        slice,
        List.of(),
        0,
        SplitCursorStats.NONE,
        List.of(),
        receipts,
        Map.of(),
        null);
  }

  /** As if it had found no rows. */
  StagedSplit emptied() {
    return new StagedSplit(
        plan,
        unit,
        slice,
        Collections.nCopies(rows.size(), 0L),
        bytes,
        stats,
        List.of(),
        Map.of(),
        Map.of(),
        null);
  }
}
