package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.state.ReadPosition;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Raises the floor as far as is safe, and further only when too many rows would have to be
 * remembered.
 */
record FloorCalculator(
    CursorConfig config,
    CursorStatistics statistics,
    CursorUpperBounds upperBounds,
    Consumer<Problem> warn) {
  /** A position, once everything from its floor up to {@code top} has been read. */
  ReadPosition after(ReadPosition before, CursorValue top) {
    Bound lookback =
        Bound.including(
            top.plus(config.distance(SyncOptions.LOOKBACK).orElse(BigDecimal.ZERO).negate()));
    Bound promised =
        Bound.highest(before.floor(), OpenTransactions.lowest(lookback, before.pins().values()));
    // A value that is a few hours ahead counts as the watermark, but rows keep arriving below it.
    Bound floor =
        upperBounds.earliest() == null
            ? promised
            : Bound.highest(
                before.floor(), Bound.lowest(promised, Bound.including(upperBounds.earliest())));
    ReadPosition.LargeTie crowd =
        before.crowd() == null || top.isAbove(before.crowd().value()) ? null : before.crowd();
    CursorValue cut = firstPastLimit(floor, top).orElse(null);
    if (cut != null) {
      floor = Bound.excluding(cut);
      if (cut.equals(top)) {
        crowd = new ReadPosition.LargeTie(top, 0);
        warn(
            "share the cursor "
                + top
                + ", so only their number is kept. A change to one of them that keeps its cursor is"
                + " missed, and if more appear, all are delivered again");
      } else if (Interval.from(promised).contains(cut)) {
        warnOfLateRows();
      }
    } else if (Interval.from(floor).contains(top) && crowd != null && crowd.value().equals(top)) {
      crowd = null;
    }
    return new ReadPosition(
        CursorValue.max(before.watermark(), top),
        floor,
        null,
        Map.of(),
        before.pins(),
        before.horizon(),
        crowd,
        before.nulls(),
        before.futures());
  }

  /**
   * A lane's floor, lowered to where {@code lookback} reaches if that is new or longer. The rows
   * that are there already count as delivered, and are fingerprinted when the slice up to {@code
   * top} is read.
   */
  @Nullable Bound widened(SinkGroup group, @Nullable CursorValue top) {
    CursorValue watermark = group.watermark();
    BigDecimal lookback = config.distance(SyncOptions.LOOKBACK).orElse(null);
    if (lookback == null
        || top == null
        || watermark == null
        || watermark.isAbove(top)
        || requireNonNull(group.position()).crowd() != null) {
      return group.floor();
    }
    return Bound.lowest(
        group.floor(),
        Bound.highest(
            Bound.including(watermark.plus(lookback.negate())), config.allowedRange(null).lower()));
  }

  /** As far below the horizon as rows can be remembered. */
  Interval furthestBack(@Nullable Bound floor) {
    Optional<CursorValue> cut =
        Optional.ofNullable(upperBounds.horizon())
            .flatMap(horizon -> firstPastLimit(floor, horizon));
    cut.ifPresent(value -> warnOfLateRows());
    return Interval.above(cut.orElse(null));
  }

  private Optional<CursorValue> firstPastLimit(@Nullable Bound floor, CursorValue top) {
    Interval open = new Interval(floor, Bound.including(top));
    return open.isEmpty() ? Optional.empty() : statistics.highest(open, config.overlapLimit());
  }

  private void warnOfLateRows() {
    warn(
        "lie within reach of 'lookback' or of a transaction that is still open. A row that arrives"
            + " late below the newest of them is missed");
  }

  private void warn(String what) {
    warn.accept(
        config.problem(
            ErrorCode.OVERLAP_LIMIT,
            "more than " + config.rows(config.overlapLimit()) + " " + what,
            "raise 'max_overlap_rows' if that can happen"));
  }
}
