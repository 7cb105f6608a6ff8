package dev.tidemark.pipelines.read;

import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.pipelines.job.Failure;
import dev.tidemark.pipelines.plan.Plan;
import dev.tidemark.pipelines.slice.Sighting;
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
 * @param remarks what its reader had to say of the rows
 * @param receipts by sink, for those that got rows
 * @param scratch by the number of a feed that needs the whole slice, the file of its rows
 */
public record Staged(
    String plan,
    int unit,
    int slice,
    List<Long> rows,
    long bytes,
    Sighting sighting,
    List<Remark> remarks,
    Map<String, Receipt> receipts,
    Map<Integer, Receipt> scratch,
    @Nullable Failure failure)
    implements Serializable {
  static Staged failed(Plan plan, int unit, int slice, Throwable thrown) {
    return new Staged(
        plan.id(),
        unit,
        slice,
        List.of(),
        0,
        Sighting.NONE,
        List.of(),
        Map.of(),
        Map.of(),
        Failure.of(thrown));
  }

  /** The result of the queries that need a whole slice. */
  static Staged ofWhole(Plan plan, int slice, Map<String, Receipt> receipts) {
    return new Staged(
        plan.id(),
        plan.splits().size() + slice,
        slice,
        List.of(),
        0,
        Sighting.NONE,
        List.of(),
        receipts,
        Map.of(),
        null);
  }

  /** As if it had found no rows. */
  Staged emptied() {
    return new Staged(
        plan,
        unit,
        slice,
        Collections.nCopies(rows.size(), 0L),
        bytes,
        sighting,
        List.of(),
        Map.of(),
        Map.of(),
        null);
  }
}
