package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.SyncOptions;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The upper limits of a source's cursor, which are fixed before any row is read.
 *
 * @param highest the highest cursor in the source, including future values
 * @param maxWatermark the highest value that the watermark may take
 * @param horizon the lowest cursor that a transaction which begins after now can write
 * @param earliest the lowest value of the current time; the floor should not rise above it
 * @param future the range of the rows that are dated in the future, or whose day has not ended
 * @param untilRange the values that {@code until} allows
 */
record CursorUpperBounds(
    @Nullable CursorValue highest,
    @Nullable CursorValue maxWatermark,
    @Nullable CursorValue horizon,
    @Nullable CursorValue earliest,
    @Nullable Interval future,
    Interval untilRange) {
  static CursorUpperBounds find(
      CursorConfig config, CursorStatistics statistics, Supplier<ZonedDateTime> clock) {
    // Read the clock after the highest cursor, so that a row that was written a moment ago does not
    // look like a future row.
    CursorValue top = statistics.highest(Interval.ALL).orElse(null);
    CursorType type = config.cursor().type();
    boolean zoned =
        type.isZoned()
            || (statistics instanceof ScannedCursorStatistics scanned && scanned.isZoned());
    SourceClock time = type.isNumber() ? null : SourceClock.of(config.cursor(), clock.get(), zoned);
    Optional<CursorValue> until =
        config.untilNow()
            ? Optional.of(requireNonNull(time).now())
            : config.value(SyncOptions.UNTIL);
    Interval untilRange = Interval.upTo(until.map(Bound::including).orElse(null));
    if (time == null || top == null) {
      return new CursorUpperBounds(
          top, highest(statistics, top, untilRange), top, null, null, untilRange);
    }
    Bound notFuture =
        config.holdsBack() ? Bound.excluding(time.now()) : Bound.including(time.latest());
    CursorValue latest = highest(statistics, top, Interval.upTo(notFuture));
    Interval future = new Interval(notFuture.flipped(), Bound.including(top)).and(untilRange);
    CursorValue earliest = time.earliest();
    CursorValue horizon = latest == null ? null : Collections.min(List.of(latest, earliest));
    CursorValue maxWatermark = highest(statistics, latest, untilRange);
    return new CursorUpperBounds(
        top, maxWatermark, horizon, earliest, future.isEmpty() ? null : future, untilRange);
  }

  private static @Nullable CursorValue highest(
      CursorStatistics statistics, @Nullable CursorValue top, Interval within) {
    return top == null || within.contains(top) ? top : statistics.highest(within).orElse(null);
  }
}
