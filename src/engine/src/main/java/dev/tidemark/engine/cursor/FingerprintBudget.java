package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.RowFingerprint;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Bounds the fingerprints that all the splits of a job return to the worker that commits.
 *
 * <p>A job whose slice fails commits the slices before it, and the position after any slice needs
 * the fingerprints from its own floor upward. That is up to {@code max_overlap_rows} for every
 * slice. So only a few <em>checkpoint</em> slices, which include the first and the last, are sure
 * to get theirs. The others get theirs if they are few. A job commits only up to a slice that has
 * all of its fingerprints, and the next job reads the rest again.
 */
public final class FingerprintBudget {
  private static final int CHECKPOINTS = 8;

  /** What the splits of a job may return in all, beside what checkpoints need. */
  private static final int SPARE_FINGERPRINTS = 100_000;

  private FingerprintBudget() {}

  /** What one of a job's {@code splits} returns of all that it saw. */
  public static SplitCursorStats trim(
      CursorIncrement cursorIncrement, int slice, int splits, SplitCursorStats stats) {
    int checkpoint = checkpointFrom(slice, cursorIncrement.sliceCount());
    if (checkpoint == slice
        || stats.fingerprints().lines().count() <= SPARE_FINGERPRINTS / splits) {
      return stats;
    }
    List<RowFingerprint> kept = new ArrayList<>();
    CursorValue dropped = null;
    for (RowFingerprint row :
        RowFingerprint.decode(stats.fingerprints(), cursorIncrement.cursor().type())) {
      // Floors only rise, so no later checkpoint needs a row that the next one does not.
      if (isNeededAfter(cursorIncrement, checkpoint, row.cursor())) {
        kept.add(row);
      } else {
        dropped = CursorValue.max(dropped, row.cursor());
      }
    }
    return stats.keeping(RowFingerprint.encode(kept), dropped);
  }

  /**
   * Whether the position after a slice can be made.
   *
   * @param splitStats of all the splits up to and including that slice
   */
  public static boolean canCommit(
      CursorIncrement cursorIncrement, int slice, Stream<SplitCursorStats> splitStats) {
    int last = Math.min(slice, cursorIncrement.sliceCount() - 1);
    return splitStats
        .flatMap(stats -> Stream.ofNullable(stats.highestDropped()))
        .noneMatch(dropped -> isNeededAfter(cursorIncrement, last, dropped));
  }

  /** The first checkpoint that is not before a slice. */
  private static int checkpointFrom(int slice, int slices) {
    int step = Math.max(1, (slices + CHECKPOINTS - 3) / (CHECKPOINTS - 1));
    return Math.min(slices - 1, (slice + step - 1) / step * step);
  }

  private static boolean isNeededAfter(
      CursorIncrement cursorIncrement, int slice, CursorValue cursor) {
    return cursorIncrement.slices().get(slice).next().stream()
        .anyMatch(position -> Interval.from(position.floor()).contains(cursor));
  }
}
