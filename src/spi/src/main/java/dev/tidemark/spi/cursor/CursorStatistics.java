package dev.tidemark.spi.cursor;

import java.util.Optional;

/**
 * Answers questions about the values of a cursor column. Each answer is as of the time of its call.
 */
public interface CursorStatistics {
  Optional<CursorValue> lowest(Interval interval);

  /** The highest value in an interval, after skipping the {@code skip} highest rows. */
  Optional<CursorValue> highest(Interval interval, int skip);

  default Optional<CursorValue> highest(Interval interval) {
    return highest(interval, 0);
  }

  long count(Interval interval);

  /** How many rows have no value. */
  long nulls();

  /** The same statistics, as if the column had no values outside an interval. */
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
