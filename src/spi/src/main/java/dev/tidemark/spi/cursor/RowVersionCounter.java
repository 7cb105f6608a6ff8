package dev.tidemark.spi.cursor;

/**
 * The state of a database's rowversion counter before a read.
 *
 * @param firstOpen the lowest value that an open transaction holds, or else the next to be given
 *     out
 * @param last the last value that was given out
 * @param advice how the user can find a transaction that stays open
 */
public record RowVersionCounter(CursorValue firstOpen, CursorValue last, String advice) {
  /** The values at which no row can appear any more. */
  public Interval committedRange() {
    return Interval.upTo(Bound.excluding(firstOpen));
  }

  /** Whether an open transaction holds a value. */
  public boolean isHeld() {
    return !firstOpen.isAbove(last);
  }
}
