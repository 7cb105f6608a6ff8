package dev.tidemark.pipelines.slice;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.type.Schema;
import dev.tidemark.state.RowFingerprint;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells, within one split, which rows one lane has been given before. */
final class DeliveredRowIndex {
  private final SinkGroup lane;
  private final Interval open;
  private final Map<CursorValue, Map<String, Integer>> seen = new HashMap<>();
  private final RowHasher hasher;

  DeliveredRowIndex(SinkGroup lane, CursorIncrement slicing, Schema schema) {
    this.lane = lane;
    open = Interval.from(lane.floor());
    boolean comparable = lane.isComparable(slicing.columns());
    for (RowFingerprint row : RowFingerprint.decode(lane.seen(), slicing.cursor().type())) {
      seen.computeIfAbsent(row.cursor(), absent -> new HashMap<>())
          .merge(comparable ? row.hash() : RowFingerprint.ANY, 1, Integer::sum);
    }
    hasher =
        new RowHasher(
            schema,
            comparable && !seen.isEmpty()
                ? requireNonNull(lane.position()).fingerprinted().keySet()
                : Set.of());
  }

  /** The cursors at which this lane does anything but take every row above its floor. */
  Stream<CursorValue> landmarks() {
    return Stream.concat(seen.keySet().stream(), Stream.ofNullable(lane.floor()).map(Bound::value));
  }

  /** Whether the lane takes a row. Each fingerprint stands for one row, and is used up by it. */
  boolean takes(@Nullable CursorValue value, Batch batch, int row) {
    if (value == null) {
      return lane.takesNulls();
    }
    if (lane.always() != null && lane.always().contains(value)) {
      return true;
    }
    Map<String, Integer> hashes = seen.get(value);
    boolean before =
        !open.contains(value)
            || (hashes != null
                && (use(hashes, hasher.hash(batch, row)) || use(hashes, RowFingerprint.ANY)));
    return before == lane.inverted();
  }

  private static boolean use(Map<String, Integer> hashes, String hash) {
    return hashes.containsKey(hash) && hashes.merge(hash, -1, Integer::sum) >= 0;
  }
}
