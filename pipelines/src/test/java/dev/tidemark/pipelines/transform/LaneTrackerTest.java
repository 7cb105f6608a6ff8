package dev.tidemark.pipelines.transform;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.nullValue;

import dev.tidemark.engine.read.ReadLanes;
import dev.tidemark.engine.read.SplitClaims;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.splittabledofn.SplitResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaneTrackerTest {
  private static final ReadLanes LANES = new ReadLanes(4, 10);

  private static LaneTracker trackerOfAll() {
    return new LaneTracker(LANES, LaneTracker.allTurns(LANES), true);
  }

  @ParameterizedTest
  @CsvSource({"0.01, 10", "0.5, 20", "0.99, 30", "1, 30"})
  void aBusyWorkerGivesAwayLanesThatItHasNotStarted(double fraction, long boundary) {
    LaneTracker tracker = trackerOfAll();
    tracker.tryClaim(3L);

    SplitResult<OffsetRange> split = tracker.trySplit(fraction);

    assertThat(split.getPrimary(), is(new OffsetRange(GatherResults.INPUT_POSITION, boundary)));
    assertThat(split.getResidual(), is(new OffsetRange(boundary, 40)));
    assertThat(
        List.of(tracker.tryClaim(boundary - 1), tracker.tryClaim(boundary)), contains(true, false));
    tracker.checkDone();
  }

  @Test
  void aLaneIsNeverSharedButCanBeCheckpointed() {
    LaneTracker tracker = trackerOfAll();
    tracker.tryClaim(32L);

    assertThat(tracker.trySplit(0.5), is(nullValue()));
    assertThat(tracker.trySplit(0).getResidual(), is(new OffsetRange(33, 40)));
    tracker.checkDone();
  }

  @Test
  void aRangeIsFirstDividedByLane() {
    assertThat(
        LaneTracker.byLane(LANES, new OffsetRange(7, 25)),
        contains(new OffsetRange(7, 10), new OffsetRange(10, 20), new OffsetRange(20, 25)));
    ReadLanes none = new ReadLanes(0, 0);
    assertThat(
        LaneTracker.byLane(none, LaneTracker.allTurns(none)),
        contains(new OffsetRange(GatherResults.INPUT_POSITION, 0)));
  }

  /** Plays a runner that steals work at random, and runs all the ranges at once. */
  @Test
  void howeverTheWorkIsStolenEachSplitIsReadOnceByNoMoreWorkersThanLanes() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int splits = 1 + random.nextInt(20);
      ReadLanes lanes = new ReadLanes(1 + random.nextInt(splits), splits);
      SplitClaims claims = SplitClaims.inMemory();
      List<Worker> workers =
          new ArrayList<>(List.of(new Worker(lanes, LaneTracker.allTurns(lanes))));
      List<Integer> read = new ArrayList<>();
      while (!workers.isEmpty()) {
        assertThat(workers.size(), is(lessThanOrEqualTo(lanes.lanes())));
        Worker worker = workers.get(random.nextInt(workers.size()));
        SplitResult<OffsetRange> stolen =
            random.nextBoolean()
                ? worker.tracker.trySplit(0.01 + random.nextDouble() * 0.99)
                : null;
        if (stolen != null) {
          workers.add(new Worker(lanes, stolen.getResidual()));
        } else if (!worker.readNext(claims, read)) {
          workers.remove(worker);
        }
      }
      assertThat(read.stream().sorted().toList(), is(IntStream.range(0, splits).boxed().toList()));
    }
  }

  private static final class Worker {
    final ReadLanes lanes;
    final LaneTracker tracker;
    long position;

    Worker(ReadLanes lanes, OffsetRange range) {
      this.lanes = lanes;
      tracker = new LaneTracker(lanes, range, true);
      position = Math.max(0, range.getFrom());
    }

    boolean readNext(SplitClaims claims, List<Integer> read) {
      OptionalLong claimed =
          LaneTracker.claimNext(
              tracker, lanes, position, (lane, turn) -> claims.nextTurn("plan", lanes, lane, turn));
      if (claimed.isEmpty()) {
        tracker.checkDone();
        return false;
      }
      read.add(LaneTracker.splitAt(lanes, claimed.getAsLong()));
      position = claimed.getAsLong() + 1;
      return true;
    }
  }
}
