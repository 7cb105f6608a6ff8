package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sinks of an entity that are at the same position, and so need the same rows. An entity
 * normally has one group. It has more after some sinks published a commit and another sink failed.
 *
 * @param position null before a first load
 * @param fingerprints the encoded fingerprints of the position
 * @param floor rows below this bound count as delivered
 * @param takesNulls whether rows with a NULL cursor are delivered
 * @param alwaysDelivered rows in this range are delivered even if they were delivered before
 * @param inverted whether the group takes the rows that were delivered, instead of the new rows
 */
public record SinkGroup(
    @Nullable ReadPosition position,
    String fingerprints,
    @Nullable Bound floor,
    boolean takesNulls,
    @Nullable Interval alwaysDelivered,
    boolean inverted)
    implements Serializable {
  /** The group at a stored position. */
  public static SinkGroup at(@Nullable ReadPosition position, String seen) {
    return new SinkGroup(
        position, seen, position == null ? null : position.floor(), false, null, false);
  }

  public static SinkGroup ofEveryRow() {
    return new SinkGroup(null, "", null, false, Interval.ALL, false);
  }

  /** Returns a group that takes exactly the rows which this group has already received. */
  public SinkGroup invert() {
    return new SinkGroup(position, fingerprints, floor, false, null, true);
  }

  @Nullable CursorValue watermark() {
    return position == null ? null : position.watermark();
  }

  /** Whether the stored fingerprints can be computed again from rows with these columns. */
  boolean isComparable(Map<String, String> columns) {
    return position == null
        || fingerprints.isEmpty()
        || columns.entrySet().containsAll(position.fingerprinted().entrySet());
  }
}
