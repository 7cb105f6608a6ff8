package dev.tidemark.engine.read;

import dev.tidemark.engine.job.JobStatusStore;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Lets each lane take the next split that no other lane has taken, so that a slow split holds up
 * only its own lane. A lane keeps its claims, and so reads the same splits again if the runner
 * repeats it. Claims only avoid wasted work: a split that is read twice is published once, and a
 * slice that lacks a split is not committed.
 */
public abstract sealed class SplitClaims {
  /** For lanes that are threads of one process. */
  public static SplitClaims inMemory() {
    return new InMemory();
  }

  /** For lanes in several processes. */
  public static SplitClaims inState(JobStatusStore store) {
    return new InState(store);
  }

  /**
   * Claims a lane's next split.
   *
   * @return the turn of that split, from {@code from} on, or the number of splits if none is left
   */
  public final int nextTurn(String plan, ReadLanes lanes, int lane, int from) {
    return lanes.needClaims() ? claim(plan, lanes, lane, from) : lanes.firstDealtTurn(lane, from);
  }

  abstract int claim(String plan, ReadLanes lanes, int lane, int from);

  private static final class InMemory extends SplitClaims {
    private final Map<String, Integer> owners = new ConcurrentHashMap<>();

    @Override
    int claim(String plan, ReadLanes lanes, int lane, int from) {
      return lanes.firstTurn(
          lane, from, split -> owners.computeIfAbsent(plan + " " + split, free -> lane) == lane);
    }
  }

  /**
   * Each lane lists its splits in a note of its own. Notes have no compare-and-set, so two lanes
   * can list the same split. The lower lane then owns it.
   */
  private static final class InState extends SplitClaims {
    private final JobStatusStore store;

    InState(JobStatusStore store) {
      this.store = store;
    }

    @Override
    int claim(String plan, ReadLanes lanes, int lane, int from) {
      try {
        return claimInNotes("claims " + plan + " ", lanes, lane, from);
      } catch (TidemarkException e) {
        System.getLogger(SplitClaims.class.getName())
            .log(System.Logger.Level.INFO, "claiming a split failed", e);
        return lanes.firstDealtTurn(lane, from);
      }
    }

    private int claimInNotes(String prefix, ReadLanes lanes, int lane, int from) {
      while (true) {
        Map<String, int[]> claims = store.startingWith(prefix, int[].class);
        Map<Integer, Integer> owners = new HashMap<>();
        claims.forEach(
            (owner, splits) ->
                IntStream.of(splits)
                    .forEach(split -> owners.merge(split, Integer.valueOf(owner), Math::min)));
        int turn = lanes.firstTurn(lane, from, split -> owners.getOrDefault(split, lane) == lane);
        if (turn == lanes.splits() || owners.containsKey(lanes.splitAt(lane, turn))) {
          return turn;
        }
        IntStream own = IntStream.of(claims.getOrDefault(Integer.toString(lane), new int[0]));
        store.put(
            prefix + lane,
            IntStream.concat(own, IntStream.of(lanes.splitAt(lane, turn))).toArray());
      }
    }
  }
}
