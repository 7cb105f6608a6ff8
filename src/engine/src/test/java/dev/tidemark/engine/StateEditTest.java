package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BAD_VALUE;
import static dev.tidemark.spi.problem.ErrorCode.DELIVERED_AGAIN;
import static dev.tidemark.spi.problem.ErrorCode.RECOVERED;
import static dev.tidemark.spi.problem.ErrorCode.UNKNOWN_NAME;
import static dev.tidemark.spi.problem.ErrorCode.USAGE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;

import dev.tidemark.state.WatermarkChange;
import org.junit.jupiter.api.Test;

/** Edits of state by hand: set, rollback and reset. */
class StateEditTest extends EngineFixture {
  @Test
  void aWatermarkCanBeSetBeforeAFirstRun() {
    fillDays(2);
    assertRefused(BAD_VALUE, () -> setWatermark("soon"));
    assertThat(setWatermark("2024-01-01"), is(empty()));
    run();
    assertBothHold("2a");
  }

  @Test
  void settingTheWatermarkForwardSkipsRowsAndKeepsFutureRowsKnown() {
    put("9|a|2204-01-01");
    fillDays(2);
    run();
    fillDays(4);
    assertThat(setWatermark("2024-01-03"), is(empty()));
    run();
    assertBothHold("1a 2a 4a 9a");
  }

  @Test
  void settingTheWatermarkBackDeliversTheRowsPastItAgain() {
    fillDays(3);
    run();
    assertThat(setWatermark("2024-01-01"), contains(DELIVERED_AGAIN));
    run();
    assertHold("1a 2a 3a", "1a 2a 2a 3a 3a");
  }

  @Test
  void settingTheWatermarkToItsOwnValueStillFindsATie() {
    fillDays(2);
    run();
    assertThat(setWatermark("2024-01-02"), is(empty()));
    put("3|a|2024-01-02");
    run();
    assertMirrored();
  }

  @Test
  void aRollbackReturnsToWhatARunLeftAndIsRecorded() {
    fillDays(1);
    run();
    String first = runId();
    fillDays(2);
    run();
    String second = runId();
    assertRefused(UNKNOWN_NAME, () -> rollback("nope"));
    assertThat(rollback(first), contains(DELIVERED_AGAIN));
    assertRefused(USAGE, () -> rollback(second));
    run();
    assertHold("1a 2a", "1a 2a 2a");
    assertThat(
        state.history("src.t").stream().map(WatermarkChange::action).toList(),
        contains("run", "run", "rollback", "run"));
  }

  @Test
  void aResetTouchesNoTargetAndTheNextRunLoadsEverything() {
    fillDays(2);
    run();
    assertThat(reset(), contains(DELIVERED_AGAIN));
    assertThat(watermark(), is("none"));
    assertMirrored();
    run();
    assertHold("1a 2a", "1a 1a 2a 2a");
  }

  @Test
  void truncateEmptiesATargetOnlyWithTheFirstSliceAfterAReset() {
    sinks.replaceAll((sink, settings) -> settings + ", truncate: true");
    sync("max_window: 1d");
    fillDays(3);
    run(allSlices(1));
    assertMirrored();
    source.begin().delete("t", "1").commit();
    assertThat(reset(), is(empty()));
    run(allSlices(1));
    assertBothHold("2a 3a");
  }

  @Test
  void anEditFirstFinishesAnOpenCommit() {
    fillDays(1);
    crash(new CallScript().killedAfter("publish dst.copy", 1));
    assertThat(reset(), hasItem(RECOVERED));
    assertMirrored();
    assertThat(watermark(), is("none"));
  }

  @Test
  void aFullReadHasNoWatermarkToSet() {
    read("");
    assertRefused(USAGE, () -> setWatermark("1"));
  }
}
