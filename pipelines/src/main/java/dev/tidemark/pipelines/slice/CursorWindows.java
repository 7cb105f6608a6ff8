package dev.tidemark.pipelines.slice;

import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.project.SyncOptions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts the rows past a watermark into slices, and jumps over the windows that hold none. */
record CursorWindows(CursorConfig rules, CursorStatistics axis, @Nullable CursorValue reach) {
  /** The next slice that has rows. Its upper bound is the highest cursor in it. */
  Optional<Interval> after(@Nullable CursorValue watermark) {
    if (reach == null || !reach.isAbove(watermark)) {
      return Optional.empty();
    }
    Interval admitted = rules.admitted(watermark);
    Interval rest =
        new Interval(admitted.lower(), Bound.including(reach)).and(Interval.above(watermark));
    if (!rules.isWindowed()) {
      return Optional.of(rest).filter(interval -> !interval.isEmpty());
    }
    return axis.lowest(rest)
        .flatMap(first -> axis.highest(rest.and(Interval.upTo(edge(admitted, first)))))
        .map(last -> new Interval(rest.lower(), Bound.including(last)));
  }

  /** The end of the window that holds a row. */
  private @Nullable Bound edge(Interval admitted, CursorValue first) {
    if (rules.hasCeiling()) {
      return Interval.upTo(admitted.upper()).contains(first)
          ? admitted.upper()
          : rules.admitted(first.justBelow()).upper();
    }
    BigDecimal width = rules.distance(SyncOptions.MAX_WINDOW).orElseThrow();
    Bound start = admitted.lower();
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
