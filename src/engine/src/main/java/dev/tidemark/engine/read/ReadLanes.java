package dev.tidemark.engine.read;

import dev.tidemark.engine.plan.JobPlan;
import java.io.Serializable;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Describes how workers share the splits of a plan. A <em>lane</em> reads one split at a time, so
 * the number of lanes limits the concurrency. Each lane has one <em>turn</em> for every split:
 * first for the split with its own number, and then for the others in order. In a turn, the lane
 * reads the split unless another lane has claimed it.
 */
public record ReadLanes(int lanes, int splits) implements Serializable {
  public static ReadLanes of(JobPlan plan, int workers) {
    int splits = plan.splits().size();
    return new ReadLanes(Math.min(splits, Math.min(plan.concurrency(), workers)), splits);
  }

  public int splitAt(int lane, int turn) {
    if (turn == 0) {
      return lane;
    }
    return turn <= lane ? turn - 1 : turn;
  }

  /** With one lane, or with a lane for each split, there is nothing to take from another lane. */
  public boolean needClaims() {
    return lanes > 1 && lanes < splits;
  }

  /** Returns the first turn from {@code from} on whose split is wanted, or else {@code splits}. */
  int firstTurn(int lane, int from, IntPredicate isWanted) {
    return IntStream.range(from, splits)
        .filter(turn -> isWanted.test(splitAt(lane, turn)))
        .findFirst()
        .orElse(splits);
  }

  /** The same if the splits are dealt to the lanes in rotation, with no claims. */
  int firstDealtTurn(int lane, int from) {
    return firstTurn(lane, from, split -> split % lanes == lane);
  }
}
