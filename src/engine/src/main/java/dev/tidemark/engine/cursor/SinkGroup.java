package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sinks that stand at one position, and so need the same rows. There is more than one lane only
 * after some sinks published a commit that another refused.
 *
 * @param position null before a first load
 * @param seen the position's fingerprints, encoded
 * @param floor rows below it count as delivered
 * @param always rows in it are delivered whether or not they were before
 * @param inverted whether it wants the rows that were delivered, in place of those that were not
 */
public record SinkGroup(
    @Nullable ReadPosition position,
    String seen,
    @Nullable Bound floor,
    boolean takesNulls,
    @Nullable Interval always,
    boolean inverted)
    implements Serializable {
  /** A lane as it is stored. */
  public static SinkGroup at(@Nullable ReadPosition position, String seen) {
    return new SinkGroup(
        position, seen, position == null ? null : position.floor(), false, null, false);
  }

  public static SinkGroup ofEveryRow() {
    return new SinkGroup(null, "", null, false, Interval.ALL, false);
  }

  /** The rows that this lane has been given already. */
  public SinkGroup invert() {
    return new SinkGroup(position, seen, floor, false, null, true);
  }

  @Nullable CursorValue watermark() {
    return position == null ? null : position.watermark();
  }

  /** Whether its fingerprints can be worked out again from rows with these columns. */
  boolean isComparable(Map<String, String> columns) {
    return position == null
        || seen.isEmpty()
        || columns.entrySet().containsAll(position.fingerprinted().entrySet());
  }
}
