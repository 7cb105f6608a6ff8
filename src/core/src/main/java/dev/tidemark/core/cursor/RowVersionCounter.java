package dev.tidemark.core.cursor;

/**
 * Where a database's rowversion counter stood before a read.
 *
 * @param firstOpen the lowest value that an open transaction holds, or else the next to be given
 *     out
 * @param last the last value that was given out
 */
public record RowVersionCounter(CursorValue firstOpen, CursorValue last) {
  /** The values at which no row can appear any more. */
  public Interval settled() {
    return Interval.upTo(Bound.excluding(firstOpen));
  }

  /** Whether an open transaction holds a value. */
  public boolean isHeld() {
    return !firstOpen.isAbove(last);
  }
}
