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
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Computes cursor statistics by reading every value, for a source that cannot compare the values.
 * The first scan keeps the highest values, which answer most questions. Other questions scan again.
 */
public final class ScannedCursorStatistics implements CursorStatistics {
  private final Cursor cursor;
  private final int capacity;
  private final Consumer<Consumer<Vector>> values;
  private @Nullable Scan all;

  /** Each call of {@code values} streams the whole cursor column to the given consumer. */
  public ScannedCursorStatistics(CursorConfig config, Consumer<Consumer<Vector>> values) {
    cursor = config.cursor();
    capacity = config.overlapLimit() + 1;
    this.values = values;
  }

  /** The range that planning needs, for a source that {@link Source#scansFromBound}. */
  public static CursorRange needed(CursorConfig config, List<SinkGroup> groups) {
    Bound lowest = groups.get(0).floor();
    for (SinkGroup group : groups) {
      CursorValue watermark = group.watermark();
      lowest = Bound.lowest(lowest, group.floor());
      lowest = watermark == null ? null : Bound.lowest(lowest, config.lookbackFrom(watermark));
    }
    boolean nulls = !config.sync().find(SyncOptions.ON_NULL_CURSOR).orElse("skip").equals("skip");
    return new CursorRange(config.cursor(), List.of(Interval.from(lowest)), nulls);
  }

  /** Whether the cursor is text, and its first values all have a zone offset. */
  boolean isZoned() {
    return all().zoned;
  }

  @Override
  public Optional<CursorValue> lowest(Interval interval) {
    return all().covers(interval)
        ? all().highestValues.keySet().stream().filter(interval::contains).findFirst()
        : Optional.ofNullable(new Scan(interval).lowest);
  }

  @Override
  public Optional<CursorValue> highest(Interval interval, int skip) {
    return all()
        .highest(interval, skip)
        .or(
            () ->
                all().covers(interval)
                    ? Optional.empty()
                    : new Scan(interval).highest(interval, skip));
  }

  @Override
  public long count(Interval interval) {
    return all().covers(interval)
        ? all().highestValues.entrySet().stream()
            .filter(entry -> interval.contains(entry.getKey()))
            .mapToLong(Map.Entry::getValue)
            .sum()
        : new Scan(interval).rows;
  }

  @Override
  public long nulls() {
    return all().nulls;
  }

  private Scan all() {
    if (all == null) {
      all = new Scan(Interval.ALL);
    }
    return all;
  }

  /** The result of one scan of the values in an interval. */
  private final class Scan {
    private final NavigableMap<CursorValue, Long> highestValues = new TreeMap<>();
    private @Nullable CursorValue lowest;
    private long rows;
    private long nulls;
    private boolean zoned = cursor.type() == CursorType.TEXT;

    Scan(Interval interval) {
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
        highestValues.merge(value, 1L, Long::sum);
        if (highestValues.size() > capacity) {
          highestValues.pollFirstEntry();
        }
      }
    }

    /** Whether this scan kept every value of the interval. */
    boolean covers(Interval interval) {
      return highestValues.isEmpty()
          || highestValues.firstKey().equals(lowest)
          || (interval.lower() != null
              && !highestValues.firstKey().isAbove(interval.lower().value()));
    }

    Optional<CursorValue> highest(Interval interval, int skip) {
      long passed = 0;
      for (Map.Entry<CursorValue, Long> entry : highestValues.descendingMap().entrySet()) {
        passed += interval.contains(entry.getKey()) ? entry.getValue() : 0;
        if (passed > skip) {
          return Optional.of(entry.getKey());
        }
      }
      return Optional.empty();
    }
  }
}
