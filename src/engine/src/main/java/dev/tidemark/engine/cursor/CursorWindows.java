package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.SyncOptions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Divides the rows above a watermark into windows, and skips the windows that have no rows. */
record CursorWindows(
    CursorConfig config, CursorStatistics statistics, @Nullable CursorValue maxWatermark) {
  /** Returns the next window that has rows. Its upper bound is the highest cursor in it. */
  Optional<Interval> after(@Nullable CursorValue watermark) {
    if (maxWatermark == null || !maxWatermark.isAbove(watermark)) {
      return Optional.empty();
    }
    Interval allowed = config.allowedRange(watermark);
    Interval rest =
        new Interval(allowed.lower(), Bound.including(maxWatermark)).and(Interval.above(watermark));
    if (!config.isWindowed()) {
      return Optional.of(rest).filter(interval -> !interval.isEmpty());
    }
    return statistics
        .lowest(rest)
        .flatMap(first -> statistics.highest(rest.and(Interval.upTo(windowEnd(allowed, first)))))
        .map(last -> new Interval(rest.lower(), Bound.including(last)));
  }

  /** Returns the end of the window that contains the value {@code first}. */
  private @Nullable Bound windowEnd(Interval allowed, CursorValue first) {
    if (config.hasCeiling()) {
      return Interval.upTo(allowed.upper()).contains(first)
          ? allowed.upper()
          : config.allowedRange(first.justBelow()).upper();
    }
    BigDecimal width = config.distance(SyncOptions.MAX_WINDOW).orElseThrow();
    Bound start = allowed.lower();
    if (first.isInfinite()) {
      return Bound.including(first);
    }
    if (start == null || start.value().isInfinite()) {
      return Bound.excluding(first.plus(width));
    }
    BigDecimal windows =
        first.number().subtract(start.value().number()).divide(width, 0, RoundingMode.CEILING);
    return Bound.including(start.value().plus(width.multiply(windows)));
  }
}
