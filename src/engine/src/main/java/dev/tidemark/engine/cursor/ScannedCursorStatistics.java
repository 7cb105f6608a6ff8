package dev.tidemark.engine.cursor;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.SyncOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The axis of a cursor that its source cannot compare, found by reading every value. The highest
 * values are kept, and answer most questions. Any other question takes another pass.
 */
public final class ScannedCursorStatistics implements CursorStatistics {
  private final Cursor cursor;
  private final int capacity;
  private final Consumer<Consumer<Vector>> values;
  private @Nullable Pass all;

  /** {@code values} hands the cursor's whole column to a consumer, each time that it is called. */
  public ScannedCursorStatistics(CursorConfig config, Consumer<Consumer<Vector>> values) {
    cursor = config.cursor();
    capacity = config.overlapLimit() + 1;
    this.values = values;
  }

  /**
   * The values that planning from these lanes can ask about, for a source that {@link
   * Source#scansFromBound}.
   */
  public static CursorRange needed(CursorConfig config, List<SinkGroup> groups) {
    BigDecimal lookback = config.distance(SyncOptions.LOOKBACK).orElse(BigDecimal.ZERO);
    List<Interval> starts = new ArrayList<>();
    for (SinkGroup group : groups) {
      CursorValue watermark = group.watermark();
      starts.add(Interval.from(group.floor()));
      starts.add(
          watermark == null
              ? Interval.ALL
              : Interval.from(Bound.including(watermark.plus(lookback.negate()))));
    }
    Bound lowest = OpenTransactions.lowest(groups.get(0).floor(), starts);
    return new CursorRange(
        config.cursor(),
        List.of(Interval.from(lowest)),
        !config.sync().find(SyncOptions.ON_NULL_CURSOR).orElse("skip").equals("skip"));
  }

  /** Whether the cursor is text, and its first values say which zone they are in. */
  boolean isZoned() {
    return all().zoned;
  }

  @Override
  public Optional<CursorValue> lowest(Interval interval) {
    return all().holds(interval)
        ? all().top.keySet().stream().filter(interval::contains).findFirst()
        : Optional.ofNullable(new Pass(interval).lowest);
  }

  @Override
  public Optional<CursorValue> highest(Interval interval, int skip) {
    return all()
        .highest(interval, skip)
        .or(
            () ->
                all().holds(interval)
                    ? Optional.empty()
                    : new Pass(interval).highest(interval, skip));
  }

  @Override
  public long count(Interval interval) {
    return all().holds(interval)
        ? all().top.entrySet().stream()
            .filter(entry -> interval.contains(entry.getKey()))
            .mapToLong(Map.Entry::getValue)
            .sum()
        : new Pass(interval).rows;
  }

  @Override
  public long nulls() {
    return all().nulls;
  }

  private Pass all() {
    if (all == null) {
      all = new Pass(Interval.ALL);
    }
    return all;
  }

  /** One pass over the values in an interval. */
  private final class Pass {
    private final NavigableMap<CursorValue, Long> top = new TreeMap<>();
    private @Nullable CursorValue lowest;
    private long rows;
    private long nulls;
    private boolean zoned = cursor.type() == CursorType.TEXT;

    Pass(Interval interval) {
      Cursor.Reader reader = cursor.reader();
      values.accept(
          vector -> {
            for (int row = 0; row < vector.size(); row++) {
              if (vector.isNull(row)) {
                nulls++;
              } else {
                add(reader.read(vector, row), interval);
                zoned = zoned && (rows > Batch.MAX_ROWS || cursor.hasOffset(vector.getString(row)));
              }
            }
          });
    }

    private void add(CursorValue value, Interval interval) {
      if (interval.contains(value)) {
        rows++;
        lowest = lowest == null || lowest.isAbove(value) ? value : lowest;
        top.merge(value, 1L, Long::sum);
        if (top.size() > capacity) {
          top.pollFirstEntry();
        }
      }
    }

    /** Whether every value of an interval was kept. */
    boolean holds(Interval interval) {
      return top.isEmpty()
          || top.firstKey().equals(lowest)
          || (interval.lower() != null && !top.firstKey().isAbove(interval.lower().value()));
    }

    Optional<CursorValue> highest(Interval interval, int skip) {
      long passed = 0;
      for (Map.Entry<CursorValue, Long> entry : top.descendingMap().entrySet()) {
        passed += interval.contains(entry.getKey()) ? entry.getValue() : 0;
        if (passed > skip) {
          return Optional.of(entry.getKey());
        }
      }
      return Optional.empty();
    }
  }
}
