package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.RowFingerprint;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Limits how many fingerprints the splits of a job send to the worker that commits.
 *
 * <p>If a slice fails, the job commits the slices before it. The position after any slice needs the
 * fingerprints from its own floor upward, which can be {@code max_overlap_rows} for every slice. So
 * only a few <em>checkpoint</em> slices, including the first and the last, always keep their
 * fingerprints. Other slices keep theirs only if there are few. A job commits up to a slice that
 * has all of its fingerprints, and the next job reads the later slices again.
 */
public final class FingerprintBudget {
  private static final int CHECKPOINTS = 8;

  /** How many fingerprints all splits together may return, beyond those for checkpoints. */
  private static final int SPARE_FINGERPRINTS = 100_000;

  private FingerprintBudget() {}

  /** Drops the fingerprints of one split that exceed its share of the budget. */
  public static SplitCursorStats trim(
      CursorIncrement increment, int slice, int splits, SplitCursorStats stats) {
    int checkpoint = checkpointFrom(slice, increment.sliceCount());
    if (checkpoint == slice
        || stats.fingerprints().lines().count() <= SPARE_FINGERPRINTS / splits) {
      return stats;
    }
    List<RowFingerprint> kept = new ArrayList<>();
    CursorValue dropped = null;
    for (RowFingerprint row :
        RowFingerprint.decode(stats.fingerprints(), increment.cursor().type())) {
      // Floors only rise, so a row that the next checkpoint does not need is never needed again.
      if (isNeededAfter(increment, checkpoint, row.cursor())) {
        kept.add(row);
      } else {
        dropped = CursorValue.max(dropped, row.cursor());
      }
    }
    return stats.keeping(RowFingerprint.encode(kept), dropped);
  }

  /**
   * Whether all fingerprints that the position after a slice needs were kept.
   *
   * @param splitStats the statistics of all splits up to and including that slice
   */
  public static boolean canCommit(
      CursorIncrement increment, int slice, Stream<SplitCursorStats> splitStats) {
    int last = Math.min(slice, increment.sliceCount() - 1);
    return splitStats
        .flatMap(stats -> Stream.ofNullable(stats.highestDropped()))
        .noneMatch(dropped -> isNeededAfter(increment, last, dropped));
  }

  /** Returns the first checkpoint at or after a slice. */
  private static int checkpointFrom(int slice, int slices) {
    int step = Math.max(1, (slices + CHECKPOINTS - 3) / (CHECKPOINTS - 1));
    return Math.min(slices - 1, (slice + step - 1) / step * step);
  }

  private static boolean isNeededAfter(CursorIncrement increment, int slice, CursorValue cursor) {
    return increment.slices().get(slice).next().stream()
        .anyMatch(position -> Interval.from(position.floor()).contains(cursor));
  }
}
