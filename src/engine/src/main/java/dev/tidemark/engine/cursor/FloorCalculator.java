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
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calculates the floor: the cursor value at which the next run starts to read.
 *
 * <p>The floor stays low enough for {@code lookback} and for open transactions. It is raised above
 * that only if more than {@code max_overlap_rows} rows would need fingerprints.
 */
record FloorCalculator(
    CursorConfig config,
    CursorStatistics statistics,
    CursorUpperBounds upperBounds,
    Consumer<Problem> warn) {
  /** Returns the position after all rows from the floor up to {@code top} have been read. */
  ReadPosition positionAfter(ReadPosition before, CursorValue top) {
    Bound lookback = config.lookbackFrom(top);
    Bound safeFloor =
        Bound.highest(before.floor(), OpenTransactions.lowest(lookback, before.pins().values()));
    // A time without a zone can be hours ahead of the clock and still move the watermark. New rows
    // then arrive below the watermark, so the floor must not rise above the clock.
    Bound floor =
        upperBounds.earliest() == null
            ? safeFloor
            : Bound.highest(
                before.floor(), Bound.lowest(safeFloor, Bound.including(upperBounds.earliest())));
    ReadPosition.LargeTie largeTie =
        before.crowd() == null || top.isAbove(before.crowd().value()) ? null : before.crowd();
    // If too many rows share the top value, only their count is stored, as a "large tie".
    CursorValue firstDropped = firstPastLimit(floor, top).orElse(null);
    if (firstDropped != null) {
      floor = Bound.excluding(firstDropped);
      if (firstDropped.equals(top)) {
        largeTie = new ReadPosition.LargeTie(top, 0);
        warn(
            "share the cursor "
                + top
                + ", so only their number is kept. A change to one of them that keeps its cursor is"
                + " missed, and if more appear, all are delivered again");
      } else if (Interval.from(safeFloor).contains(firstDropped)) {
        warnOfLateRows();
      }
    } else if (Interval.from(floor).contains(top)
        && largeTie != null
        && largeTie.value().equals(top)) {
      largeTie = null;
    }
    return new ReadPosition(
        CursorValue.max(before.watermark(), top),
        floor,
        null,
        Map.of(),
        before.pins(),
        before.horizon(),
        largeTie,
        before.nulls(),
        before.futures());
  }

  /**
   * Lowers a sink group's floor if {@code lookback} was added or made longer. Rows that are already
   * in the added range count as delivered, and get fingerprints when the first slice is read.
   */
  @Nullable Bound floorWithLookback(SinkGroup group, @Nullable CursorValue top) {
    CursorValue watermark = group.watermark();
    if (!config.sync().has(SyncOptions.LOOKBACK)
        || top == null
        || watermark == null
        || watermark.isAbove(top)
        || requireNonNull(group.position()).crowd() != null) {
      return group.floor();
    }
    Bound lookback =
        Bound.highest(config.lookbackFrom(watermark), config.allowedRange(null).lower());
    return Bound.lowest(group.floor(), lookback);
  }

  /** The widest range below the horizon whose rows fit in {@code max_overlap_rows}. */
  Interval widestPin(@Nullable Bound floor) {
    Optional<CursorValue> firstDropped =
        Optional.ofNullable(upperBounds.horizon())
            .flatMap(horizon -> firstPastLimit(floor, horizon));
    firstDropped.ifPresent(value -> warnOfLateRows());
    return Interval.above(firstDropped.orElse(null));
  }

  /** Counting down from {@code top}, the cursor of the first row beyond the overlap limit. */
  private Optional<CursorValue> firstPastLimit(@Nullable Bound floor, CursorValue top) {
    Interval range = new Interval(floor, Bound.including(top));
    return range.isEmpty() ? Optional.empty() : statistics.highest(range, config.overlapLimit());
  }

  private void warnOfLateRows() {
    warn(
        "are in the range that is read again for 'lookback' or for a transaction that is still"
            + " open. Only the newest are remembered, and a late row below those is missed");
  }

  private void warn(String what) {
    warn.accept(
        config.problem(
            ErrorCode.OVERLAP_LIMIT,
            "more than " + config.rows(config.overlapLimit()) + " " + what,
            "raise 'max_overlap_rows' if that can happen"));
  }
}
