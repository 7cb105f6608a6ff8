package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are dated in the future. They are read with the last slice, and never move the
 * watermark.
 *
 * @param rows how many such rows there are; null if they were not counted
 */
record FutureDatedRows(List<Interval> read, List<Interval> remembered, @Nullable Long rows) {
  static FutureDatedRows find(
      CursorConfig config,
      CursorStatistics statistics,
      CursorUpperBounds upperBounds,
      boolean caughtUp,
      List<SinkGroup> groups,
      Consumer<Problem> warn) {
    Interval future = upperBounds.future();
    if (!caughtUp) {
      return new FutureDatedRows(List.of(), List.of(), null);
    }
    if (future != null && config.hasCeiling()) {
      CursorValue last = requireNonNull(future.upper()).value();
      future = future.and(Interval.upTo(config.allowedRange(last.justBelow()).upper()));
    }
    CursorValue first = future == null ? null : statistics.lowest(future).orElse(null);
    if (future == null || first == null) {
      return new FutureDatedRows(List.of(), List.of(), 0L);
    }
    List<Interval> range = List.of(new Interval(Bound.including(first), future.upper()));
    long rows = statistics.count(range.get(0));
    if (config.holdsBack()) {
      warn.accept(
          config.problem(
              ErrorCode.HELD_BACK,
              config.rows(rows)
                  + " dated "
                  + first
                  + " or later will be loaded once the day has ended",
              "set 'hold_back: false' to load such rows at once"));
      return new FutureDatedRows(List.of(), List.of(), 0L);
    }
    boolean grew =
        groups.stream()
            .anyMatch(group -> group.position() == null || group.position().futures() < rows);
    if (grew) {
      warn.accept(
          config.problem(
              ErrorCode.FUTURE_CURSORS,
              "the cursor is in the future, at "
                  + first
                  + " or later, in "
                  + config.rows(rows)
                  + "; such a row is loaded and does not move the watermark",
              "correct the dates at the source if they are wrong"));
    }
    if (rows <= config.overlapLimit()) {
      return new FutureDatedRows(range, range, rows);
    }
    if (grew) {
      warn.accept(
          config.problem(
              ErrorCode.OVERLAP_LIMIT,
              "more than "
                  + config.rows(config.overlapLimit())
                  + " are in the future, so only their number is kept. A change to one of them is"
                  + " missed, and they are delivered again when more appear or their date is"
                  + " reached",
              "raise 'max_overlap_rows', or set 'until: now' to make them wait"));
    }
    return new FutureDatedRows(grew ? range : List.of(), List.of(), rows);
  }

  /** Stores the number of future rows in a position. */
  ReadPosition withCount(ReadPosition position) {
    return rows == null
        ? position
        : new ReadPosition(
            position.watermark(),
            position.floor(),
            position.seen(),
            position.fingerprinted(),
            position.pins(),
            position.horizon(),
            position.crowd(),
            position.nulls(),
            rows);
  }
}
