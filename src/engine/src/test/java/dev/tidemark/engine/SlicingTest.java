package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BAD_CURSOR;
import static dev.tidemark.spi.problem.ErrorCode.READ_FAILED;
import static dev.tidemark.spi.problem.ErrorCode.WRITE_FAILED;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.either;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which rows each slice of a cursor reads, and how many slices a run commits. */
class SlicingTest extends EngineFixture {
  @Test
  void aRunLoadsEverythingThenOnlyWhatChangedThenNothing() {
    fillDays(2);
    assertThat(run().quietly().counts("copy"), is(new RowCounts(2, 0, 0, 0)));
    put("1|b|2024-01-03", "3|a|2024-01-04");
    assertThat(run().quietly().counts("copy"), is(new RowCounts(1, 1, 0, 0)));
    assertThat(runIdle().quietly().rows(), is(0L));
    assertHold("1b 2a 3a", "1a 1b 2a 3a");
    assertThat(watermark(), is("2024-01-04"));
  }

  @Test
  void anEmptySourceGetsItsFirstRowLater() {
    run();
    runIdle();
    fillDays(1);
    run();
    assertBothHold("1a");
  }

  @Test
  void aWindowLimitsARunToOneSliceBetweenInitialAndUntil() {
    fillDays(9);
    sync("max_window: 2d, initial: 2024-01-01, until: 2024-01-06");
    assertThat(run().caughtUp(), is(false));
    assertBothHold("2a 3a");
    assertThat(run(allSlices(1)).slices(), is(2));
    assertBothHold("2a 3a 4a 5a 6a");
    assertThat(runIdle().caughtUp(), is(true));
  }

  @Test
  void initialAndUntilWorkWithoutAWindow() {
    fillDays(5);
    put("6|a|2204-01-01");
    sync("initial: 2024-01-02, until: now");
    run().quietly();
    assertBothHold("3a 4a 5a");
  }

  @Test
  void windowsThatHoldNoRowAreJumpedOver() {
    cursorOf("bigint");
    put("1|a|1", "2|a|10", "3|a|11", "4|a|5000", "5|a|9000000");
    sync("max_window: 10, initial: 0");
    run();
    assertBothHold("1a 2a");
    assertThat(run(allSlices(1)).slices(), is(3));
    assertMirrored();
  }

  @Test
  void aRunStopsAtTheNumberOfSlicesThatItWasGiven() {
    fillDays(9);
    sync("max_window: 1d");
    assertThat(run(atMost(3, 2)).slices(), is(3));
    assertBothHold("1a 2a 3a");
    assertThat(watermark(), is("2024-01-03"));
  }

  @Test
  void aBackfillEndsAtTheMaximumThatTheSourceHadAtItsStart() {
    fillDays(2);
    sync("max_window: 1d");
    CallScript busySource =
        new CallScript().after("publish dst.copy", 1, () -> put("3|a|2024-06-01"));
    assertThat(attempt(busySource, allSlices(1)).succeeds().caughtUp(), is(true));
    assertBothHold("1a 2a");
  }

  @Test
  void parallelSlicesShareOneCommit() {
    fillDays(6);
    sync("max_window: 1d");
    CallScript script = new CallScript();
    assertThat(attempt(script, allSlices(3)).succeeds().slices(), is(6));
    assertThat(script.count("publish dst.log"), is(2L));
    assertMirrored();
  }

  @Test
  void parallelSlicesKeepThoseBeforeOneThatCannotBeRead() {
    fillDays(6);
    sync("max_window: 1d");
    attempt(new CallScript().before("read src.t", 4, CallScript::failRead), allSlices(6))
        .fails(READ_FAILED);
    assertBothHold("1a 2a 3a");
    assertThat(watermark(), is("2024-01-03"));
    run(allSlices(6));
    assertMirrored();
  }

  @Test
  void slicesThatASinkRefusesTogetherAreTriedOneByOne() {
    fillDays(5);
    sync("max_window: 1d");
    // The sink refuses each commit that holds the third slice.
    CallScript script =
        new CallScript()
            .before("publish dst.copy", 4, CallScript::refuse)
            .before("publish dst.copy", 1, CallScript::refuse);
    assertThat(attempt(script, allSlices(5)).fails(WRITE_FAILED).slices(), is(2));
    assertBothHold("1a 2a");
  }

  @Test
  void aKilledBackfillResumesAtTheFirstUncommittedSlice() {
    fillDays(8);
    sync("max_window: 1d");
    crash(new CallScript().killedAfter("finish dst.log", 5), allSlices(4));
    assertThat(watermark(), is("2024-01-04"));
    assertThat(run(allSlices(4)).rows(), is(4L));
    assertMirrored();
  }

  @Test
  void aRowThatIsUpdatedBetweenTwoSplitsArrivesWithTheNextRun() {
    fillDays(4);
    attempt(new CallScript().before("read src.t", 2, () -> put("1|b|2024-02-01", "2|b|2024-02-01")))
        .succeeds();
    run();
    assertThat(copy(), is("1b 2b 3a 4a"));
    assertThat(log(), either(is("1a 1b 2b 3a 4a")).or(is("1b 2a 2b 3a 4a")));
  }

  @Test
  void anIntegerReachesBothEndsOfItsType() {
    cursorOf("bigint");
    sync("max_window: 10");
    put("1|a|" + Long.MIN_VALUE, "2|a|" + Long.MAX_VALUE);
    assertThat(run(allSlices(1)).slices(), is(2));
    runIdle();
    assertMirrored();
  }

  @Test
  void textIsComparedAsInstantsAndTextThatIsNoTimeStopsTheRun() {
    cursorOf("varchar");
    put("1|a|2024-05-01T15:00:00+07:00");
    run();
    put("2|a|2024-05-01T09:00:00+00:00");
    run();
    put("3|a|n/a");
    attempt().fails(BAD_CURSOR);
    assertBothHold("1a 2a");
    assertThat(watermark(), is("2024-05-01T09:00"));
  }

  @ParameterizedTest
  @CsvSource({
    "boolean, '', BAD_CURSOR",
    "double, '', BAD_CURSOR",
    "bigint, max_window: 1d, BAD_VALUE",
    "timestamp, lookback: 5, BAD_VALUE",
    "date, max_window: 1h, BAD_VALUE",
    "timestamp, hold_back: false, CONFLICT",
    "bigint, 'initial: 5, until: 5', CONFLICT"
  })
  void aCursorOrASettingThatCannotWorkIsRefused(String type, String setting, ErrorCode code) {
    cursorOf(type);
    sync(setting);
    attempt().fails(code);
  }

  @Test
  void aFullReadReplacesOrAppendsOrDeletesAndKeepsNoWatermark() {
    read("");
    sinks.put("copy", MERGE + ", on_delete: delete");
    sinks.put("latest", "strategy: replace");
    fillDays(2);
    run();
    source.begin().delete("t", "1").commit();
    run();
    assertHold("2a", "1a 2a 2a");
    assertThat(List.of(contents(target, "latest"), watermark()), contains("2a", "none"));
  }
}
