package dev.tidemark.pipelines.transform;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.read.ReadLanes;
import dev.tidemark.engine.read.SplitClaims;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntBinaryOperator;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.splittabledofn.OffsetRangeTracker;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.SplitResult;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a range of the turns of some {@link ReadLanes}. The position of a turn is {@code lane *
 * splits + turn}.
 *
 * <p>A runner may give the lanes that have not started to another worker. It may not give away a
 * part of a lane, because more splits would then run at once than {@code max_concurrency} allows.
 * Nor does it need to, because each lane takes the splits that the others have not reached. A
 * checkpoint is allowed anywhere, since it only moves the rest of a lane to a later time.
 */
final class LaneTracker extends OffsetRangeTracker {
  private final long turns;

  private final boolean allowsCheckpoints;

  /**
   * The direct runner resumes a checkpoint only when all its threads are idle, so a lane would wait
   * for the slowest split. Threads of one process therefore take no checkpoints.
   */
  LaneTracker(ReadLanes lanes, OffsetRange range, boolean allowsCheckpoints) {
    super(range);
    this.allowsCheckpoints = allowsCheckpoints;
    turns = Math.max(1, lanes.splits());
  }

  static OffsetRange allTurns(ReadLanes lanes) {
    return new OffsetRange(GatherResults.INPUT_POSITION, (long) lanes.lanes() * lanes.splits());
  }

  /** Divides a range where one lane ends and the next begins. */
  static List<OffsetRange> byLane(ReadLanes lanes, OffsetRange range) {
    List<OffsetRange> parts = new ArrayList<>();
    for (long from = range.getFrom(); from < range.getTo(); ) {
      long to =
          Math.min(
              range.getTo(),
              (Math.max(0, from) / Math.max(1, lanes.splits()) + 1) * lanes.splits());
      parts.add(new OffsetRange(from, to));
      from = to;
    }
    return parts;
  }

  /**
   * Claims the first turn, from a position on, whose split its lane may read. A runner wraps the
   * tracker that it gives to a DoFn, so this cannot be a method of the tracker.
   *
   * @param nextTurn given a lane and a turn, does what {@link SplitClaims#nextTurn} does
   * @return the turn's position, or empty if the tracker's range is done
   */
  static OptionalLong claimNext(
      RestrictionTracker<OffsetRange, Long> tracker,
      ReadLanes lanes,
      long from,
      IntBinaryOperator nextTurn) {
    long position = from;
    while (position < tracker.currentRestriction().getTo()) {
      int lane = (int) (position / lanes.splits());
      int turn = nextTurn.applyAsInt(lane, (int) (position % lanes.splits()));
      position = (long) lane * lanes.splits() + turn;
      if (turn < lanes.splits()) {
        break;
      }
    }
    return tracker.tryClaim(position) ? OptionalLong.of(position) : OptionalLong.empty();
  }

  static int splitAt(ReadLanes lanes, long position) {
    return lanes.splitAt((int) (position / lanes.splits()), (int) (position % lanes.splits()));
  }

  @Override
  public @Nullable SplitResult<OffsetRange> trySplit(double fractionOfRemainder) {
    if (fractionOfRemainder == 0) {
      return allowsCheckpoints ? super.trySplit(0) : null;
    }
    long firstUnstarted =
        Math.max(0, requireNonNullElse(lastAttemptedOffset, range.getFrom())) / turns + 1;
    long unstarted = (range.getTo() + turns - 1) / turns - firstUnstarted;
    if (unstarted < 1) {
      return null;
    }
    long kept = Math.min(unstarted - 1, (long) (unstarted * fractionOfRemainder));
    OffsetRange rest = new OffsetRange((firstUnstarted + kept) * turns, range.getTo());
    range = new OffsetRange(range.getFrom(), rest.getFrom());
    return SplitResult.of(range, rest);
  }
}
