package dev.tidemark.pipelines.slice;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.project.SyncOptions;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The top of a source, fixed before anything is read.
 *
 * @param top the highest value of all
 * @param reach the highest value that the watermark may take
 * @param horizon a transaction that begins from now on gives no row a lower value
 * @param earliest the clock's value, which the floor should not pass
 * @param ahead where rows lie that are dated in the future, or whose day has not ended
 * @param wanted what {@code until} admits
 */
record CursorUpperBounds(
    @Nullable CursorValue top,
    @Nullable CursorValue reach,
    @Nullable CursorValue horizon,
    @Nullable CursorValue earliest,
    @Nullable Interval ahead,
    Interval wanted) {
  static CursorUpperBounds find(
      CursorConfig rules, CursorStatistics axis, Supplier<ZonedDateTime> clock) {
    // The clock is read second, so that a row written a moment ago is not taken for a future one.
    CursorValue top = axis.highest(Interval.ALL).orElse(null);
    CursorType type = rules.cursor().type();
    boolean zoned =
        type.isZoned() || (axis instanceof ScannedCursorStatistics scanned && scanned.isZoned());
    SourceClock present =
        type.isNumber() ? null : SourceClock.of(rules.cursor(), clock.get(), zoned);
    Optional<CursorValue> until =
        rules.untilNow()
            ? Optional.of(requireNonNull(present).now())
            : rules.value(SyncOptions.UNTIL);
    Interval wanted = Interval.upTo(until.map(Bound::including).orElse(null));
    if (present == null || top == null) {
      return new CursorUpperBounds(top, highest(axis, top, wanted), top, null, null, wanted);
    }
    Bound past =
        rules.holdsBack() ? Bound.excluding(present.now()) : Bound.including(present.latest());
    CursorValue latest = highest(axis, top, Interval.upTo(past));
    Interval ahead = new Interval(past.flipped(), Bound.including(top)).and(wanted);
    return new CursorUpperBounds(
        top,
        highest(axis, latest, wanted),
        latest == null ? null : Collections.min(List.of(latest, present.earliest())),
        present.earliest(),
        ahead.isEmpty() ? null : ahead,
        wanted);
  }

  private static @Nullable CursorValue highest(
      CursorStatistics axis, @Nullable CursorValue top, Interval within) {
    return top == null || within.contains(top) ? top : axis.highest(within).orElse(null);
  }
}
