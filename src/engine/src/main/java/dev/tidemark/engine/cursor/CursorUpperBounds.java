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
 * The top of a source, fixed before anything is read.
 *
 * @param highest the highest value of all
 * @param maxWatermark the highest value that the watermark may take
 * @param horizon a transaction that begins from now on gives no row a lower value
 * @param earliest the clock's value, which the floor should not pass
 * @param future where rows lie that are dated in the future, or whose day has not ended
 * @param untilRange what {@code until} admits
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
    // The clock is read second, so that a row written a moment ago is not taken for a future one.
    CursorValue top = statistics.highest(Interval.ALL).orElse(null);
    CursorType type = config.cursor().type();
    boolean zoned =
        type.isZoned()
            || (statistics instanceof ScannedCursorStatistics scanned && scanned.isZoned());
    SourceClock present =
        type.isNumber() ? null : SourceClock.of(config.cursor(), clock.get(), zoned);
    Optional<CursorValue> until =
        config.untilNow()
            ? Optional.of(requireNonNull(present).now())
            : config.value(SyncOptions.UNTIL);
    Interval wanted = Interval.upTo(until.map(Bound::including).orElse(null));
    if (present == null || top == null) {
      return new CursorUpperBounds(top, highest(statistics, top, wanted), top, null, null, wanted);
    }
    Bound past =
        config.holdsBack() ? Bound.excluding(present.now()) : Bound.including(present.latest());
    CursorValue latest = highest(statistics, top, Interval.upTo(past));
    Interval ahead = new Interval(past.flipped(), Bound.including(top)).and(wanted);
    return new CursorUpperBounds(
        top,
        highest(statistics, latest, wanted),
        latest == null ? null : Collections.min(List.of(latest, present.earliest())),
        present.earliest(),
        ahead.isEmpty() ? null : ahead,
        wanted);
  }

  private static @Nullable CursorValue highest(
      CursorStatistics statistics, @Nullable CursorValue top, Interval within) {
    return top == null || within.contains(top) ? top : statistics.highest(within).orElse(null);
  }
}
