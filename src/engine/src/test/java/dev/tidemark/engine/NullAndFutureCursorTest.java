package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BAD_CURSOR;
import static dev.tidemark.spi.problem.ErrorCode.FUTURE_CURSORS;
import static dev.tidemark.spi.problem.ErrorCode.HELD_BACK;
import static dev.tidemark.spi.problem.ErrorCode.NULL_CURSORS;
import static dev.tidemark.spi.problem.ErrorCode.OVERLAP_LIMIT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows whose cursor is NULL or ahead of the clock, which must never move the watermark. */
class NullAndFutureCursorTest extends EngineFixture {
  /** Runs at a time. A source that is like a file has neither a clock nor cursor statistics. */
  private RunSummary runAt(String instant, boolean isLikeAFile) {
    setTime(instant);
    CallScript script = new CallScript();
    if (isLikeAFile) {
      script.answering("now", Optional.empty()).answering("cursorStatistics", Optional.empty());
    }
    return attempt(script).succeeds();
  }

  @Test
  void nullCursorsComeWithTheFirstLoadAndLaterOnesGetAWarning() {
    sync("max_window: 1d");
    put("1|a|NULL", "2|a|2024-01-01", "3|a|2024-02-01");
    run().quietly();
    put("4|a|NULL");
    run().warns(NULL_CURSORS);
    runIdle().warns(NULL_CURSORS);
    assertBothHold("1a 2a 3a");
  }

  @Test
  void aTableOfOnlyNullsIsLoadedOnce() {
    put("1|a|NULL");
    run();
    runIdle().quietly();
    put("2|a|NULL");
    runIdle().warns(NULL_CURSORS);
    put("3|a|2024-01-01");
    run();
    assertBothHold("1a 3a");
  }

  @Test
  void onNullCursorFailsSkipsOrLoadsOnEveryRun() {
    sinks.remove("log");
    put("1|a|NULL", "2|a|2024-01-01");
    sync("on_null_cursor: fail");
    attempt().fails(BAD_CURSOR);
    sync("on_null_cursor: skip");
    run().quietly();
    assertThat(copy(), is("2a"));
    sync("on_null_cursor: load");
    run();
    put("1|b|NULL");
    run().quietly();
    assertThat(copy(), is("1b 2a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "max_window: 1d"})
  void aFutureRowIsLoadedOnceAndHidesNoLaterRow(String window) {
    sync(window);
    put("1|a|1955-11-05", "2|a|1970-01-01", "3|a|2204-01-01");
    run(allSlices(1)).warns(FUTURE_CURSORS);
    assertThat(watermark(), is("1970-01-01"));
    put("4|a|2024-12-31");
    run(allSlices(1)).quietly();
    runIdle().quietly();
    assertMirrored();
  }

  @Test
  void infinityAtEitherEndStopsNothing() {
    sync("max_window: 1d");
    put("1|a|infinity", "2|a|-infinity");
    run(allSlices(1)).warns(FUTURE_CURSORS);
    put("3|a|2024-01-01", "4|a|infinity");
    run(allSlices(1)).warns(FUTURE_CURSORS);
    runIdle();
    assertMirrored();
  }

  @Test
  void moreFutureRowsThanCanBeRememberedAreStillLoadedOnce() {
    sync("max_overlap_rows: 2");
    put("1|a|9999-12-31", "2|a|9999-12-31", "3|a|9999-12-31");
    run().warns(FUTURE_CURSORS, OVERLAP_LIMIT);
    put("4|a|2024-01-01");
    run().quietly();
    runIdle();
    assertMirrored();
  }

  @Test
  void aZonelessValueAFewHoursAheadHidesNoLaterRow() {
    put("1|a|2025-01-01 17:00");
    run().quietly();
    put("2|a|2025-01-01 12:00");
    run();
    runIdle();
    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFutureRowIsNotLoadedAgainWhenItsTimeComes(boolean isLikeAFile) {
    sync("timezone: UTC");
    put("1|a|2024-01-01 09:00", "2|a|2024-01-01 12:00");
    runAt("2024-01-01T10:00:00Z", isLikeAFile).warns(FUTURE_CURSORS);
    put("3|a|2024-01-01 11:00");
    assertThat(runAt("2024-01-01T13:00:00Z", isLikeAFile).rows(), is(1L));
    assertMirrored();
    assertThat(watermark(), is("2024-01-01T12:00"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anHourThatTheClocksRepeatLosesNoRow(boolean isLikeAFile) {
    sync("timezone: Europe/Berlin");
    put("1|a|2024-10-27 02:45");
    runAt("2024-10-27T00:50:00Z", isLikeAFile).quietly();
    put("2|a|2024-10-27 02:05");
    runAt("2024-10-27T01:10:00Z", isLikeAFile);
    runAt("2024-10-27T09:00:00Z", isLikeAFile);
    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDateIsLoadedOnceItsDayHasEndedInItsZone(boolean isLikeAFile) {
    cursorOf("date");
    sync("timezone: America/Denver");
    fillDays(1);
    runAt("2024-01-02T06:59:00Z", isLikeAFile).warns(HELD_BACK);
    assertBothHold("");
    runAt("2024-01-02T07:00:00Z", isLikeAFile).quietly();
    assertBothHold("1a");
  }

  @Test
  void withoutHoldBackADateIsLoadedAtOnce() {
    cursorOf("date");
    sync("hold_back: false");
    put("1|a|2025-01-01");
    run().quietly();
    put("2|a|2025-01-01");
    run();
    assertMirrored();
  }
}
