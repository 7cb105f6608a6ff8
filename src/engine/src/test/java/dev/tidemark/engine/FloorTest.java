package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.OVERLAP_LIMIT;
import static dev.tidemark.spi.problem.ErrorCode.READ_FAILED;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.testing.InMemoryDatabase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How far below the watermark a run reads again: for lookback and for open transactions. */
class FloorTest extends EngineFixture {
  @BeforeEach
  void useNumbers() {
    cursorOf("bigint");
  }

  @Test
  void withNoReasonToLookBackARowBelowTheWatermarkIsNotRead() {
    put("1|a|10");
    run();
    put("2|a|9");
    runIdle();
    assertBothHold("1a");
  }

  @Test
  void lookbackDeliversOnlyRowsThatAreNewOrDifferentAndWithinItsReach() {
    sync("lookback: 20");
    put("1|a|70", "2|a|85", "3|a|100");
    run();
    runIdle();
    put("4|a|80", "5|a|79", "1|b|70", "2|b|85");
    assertThat(run().rows(), is(2L));
    runIdle();
    assertHold("1a 2b 3a 4a", "1a 2a 2b 3a 4a");
  }

  @Test
  void aLookbackThatIsAddedCoversItsWholeReachAfterOneRun() {
    put("1|a|10", "2|a|20");
    run();
    sync("lookback: 20");
    runIdle();
    put("3|a|15");
    assertThat(run().rows(), is(1L));
    assertMirrored();
  }

  @Test
  void aRowThatCommitsLateDuringTheFirstLoadIsLoadedOnce() {
    InMemoryDatabase.Transaction late = source.begin().put("t", "1|a|1");
    put("2|a|2");
    run().quietly();
    assertBothHold("2a");
    late.commit();
    run().quietly();
    runIdle();
    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "max_window: 1"})
  void anOpenTransactionHoldsTheFloorAcrossRuns(String window) {
    sync(window);
    put("1|a|1");
    run();
    InMemoryDatabase.Transaction late = source.begin().put("t", "2|a|2");
    put("3|a|3");
    run();
    put("4|a|4", "5|a|5");
    run(allSlices(2));
    late.commit();
    assertThat(run().rows(), is(1L));
    assertMirrored();
  }

  @Test
  void aTransactionThatCommitsWhileTheRunReadsLosesNoRow() {
    put("1|a|1");
    run();
    InMemoryDatabase.Transaction late = source.begin().put("t", "2|a|2", "3|a|3");
    put("4|a|4");
    attempt(new CallScript().before("finish dst.log", 1, late::commit)).succeeds();
    run();
    assertMirrored();
  }

  @Test
  void theFloorRisesAgainOnceTheTransactionHasEnded() {
    InMemoryDatabase.Transaction idle = source.begin();
    put("1|a|10", "2|a|20");
    run();
    idle.rollback();
    runIdle();
    put("3|a|15");
    runIdle();
    assertBothHold("1a 2a");
  }

  @Test
  void pastTheOverlapLimitOnlyTheNewestRowsAreWithinReach() {
    sync("lookback: 100, max_overlap_rows: 3");
    put("1|a|10", "2|a|20", "3|a|30", "4|a|40", "5|a|50", "6|a|60");
    run().warns(OVERLAP_LIMIT);
    put("7|a|45", "8|a|25");
    run();
    runIdle();
    assertBothHold("1a 2a 3a 4a 5a 6a 7a");
  }

  @Test
  void tooManyRowsAtOneValueAreDeliveredAgainOnlyIfMoreAppear() {
    sync("max_overlap_rows: 2");
    put("1|a|1", "2|a|1", "3|a|1");
    run().warns(OVERLAP_LIMIT);
    runIdle().quietly();
    put("4|a|1");
    run().warns(OVERLAP_LIMIT);
    runIdle().quietly();
    put("5|a|2");
    run().quietly();
    assertHold("1a 2a 3a 4a 5a", "1a 1a 2a 2a 3a 3a 4a 5a");
  }

  /** In a job of many large slices, only a few slices return all their fingerprints. */
  @Test
  void aFailedJobCommitsOnlyUpToASliceWhoseFingerprintsAreComplete() {
    sync("max_window: 9000, lookback: 12000, initial: 0");
    // The second and the fourth of 12 slices have 9,000 rows, and the others have few.
    put(
        IntStream.rangeClosed(1, 108_000)
            .filter(i -> i % 1000 == 0 || (i - 1) / 9000 == 1 || (i - 1) / 9000 == 3)
            .mapToObj(i -> i + "|a|" + i)
            .toArray(String[]::new));
    attempt(new CallScript().before("read src.t", 5, CallScript::failRead), allSlices(12))
        .fails(READ_FAILED);
    assertThat(watermark(), is("27000"));
    put("-1|a|15500");
    run(allSlices(12));
    put("-2|a|96500");
    run();
    runIdle();
    assertMirrored();
  }
}
