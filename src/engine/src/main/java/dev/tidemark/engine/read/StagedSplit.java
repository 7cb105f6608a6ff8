package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.FingerprintBudget;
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
 * The result of one unit of work: a split, or the queries over a whole slice.
 *
 * @param plan the id of the job's plan
 * @param unit a split's number; for a whole slice, the number of splits plus the slice's index
 * @param rows how many rows were new to each sink group
 * @param bytes the size of the values that were read
 * @param receipts by sink, for the sinks that got rows
 * @param scratch the input file of each query that needs the whole slice, by the query's index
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
  static StagedSplit ofRead(
      JobPlan plan,
      JobPlan.Split split,
      NewRowReader.Result read,
      Map<String, StagingReceipt> receipts,
      Map<Integer, StagingReceipt> scratch) {
    SplitCursorStats stats =
        plan.readPlan(split.entity()).increment() instanceof CursorIncrement increment
            ? FingerprintBudget.trim(increment, split.slice(), plan.splits().size(), read.stats())
            : read.stats();
    return new StagedSplit(
        plan.id(),
        split.number(),
        split.slice(),
        read.rows(),
        read.bytes(),
        stats,
        read.warnings(),
        receipts,
        scratch,
        null);
  }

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
    return ofReceipts(plan, plan.splits().size() + slice, slice, receipts);
  }

  /** The result of a unit that stages rows, and reads none from a source. */
  static StagedSplit ofReceipts(
      JobPlan plan, int unit, int slice, Map<String, StagingReceipt> receipts) {
    return new StagedSplit(
        plan.id(),
        unit,
        slice,
        List.of(),
        0,
        SplitCursorStats.NONE,
        List.of(),
        receipts,
        Map.of(),
        null);
  }

  /** Returns this result without its rows. */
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
