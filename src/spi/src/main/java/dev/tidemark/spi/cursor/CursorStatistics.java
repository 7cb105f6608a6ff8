package dev.tidemark.spi.cursor;

import java.util.Optional;

/** The values that a cursor has at the source, as of each call. */
public interface CursorStatistics {
  Optional<CursorValue> lowest(Interval interval);

  /**
   * The value of the row that has {@code skip} rows of the interval before it, counting from the
   * top.
   */
  Optional<CursorValue> highest(Interval interval, int skip);

  default Optional<CursorValue> highest(Interval interval) {
    return highest(interval, 0);
  }

  long count(Interval interval);

  /** How many rows have no value. */
  long nulls();

  /** The same axis, as if it had no values outside an interval. */
  default CursorStatistics within(Interval limits) {
    CursorStatistics whole = this;
    return new CursorStatistics() {
      @Override
      public Optional<CursorValue> lowest(Interval interval) {
        return whole.lowest(interval.and(limits));
      }

      @Override
      public Optional<CursorValue> highest(Interval interval, int skip) {
        return whole.highest(interval.and(limits), skip);
      }

      @Override
      public long count(Interval interval) {
        return whole.count(interval.and(limits));
      }

      @Override
      public long nulls() {
        return whole.nulls();
      }
    };
  }
}
