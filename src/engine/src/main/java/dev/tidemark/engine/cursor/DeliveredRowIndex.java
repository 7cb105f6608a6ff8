package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.RowFingerprint;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks up, for one split, whether a sink group has already received a row. */
final class DeliveredRowIndex {
  private final SinkGroup group;
  private final Interval aboveFloor;

  /** For each cursor value, how many delivered rows have each hash. */
  private final Map<CursorValue, Map<String, Integer>> fingerprints = new HashMap<>();

  private final RowHasher hasher;

  DeliveredRowIndex(SinkGroup group, CursorIncrement increment, Schema schema) {
    this.group = group;
    aboveFloor = Interval.from(group.floor());
    boolean comparable = group.isComparable(increment.columns());
    for (RowFingerprint row :
        RowFingerprint.decode(group.fingerprints(), increment.cursor().type())) {
      String hash = comparable ? row.hash() : RowFingerprint.ANY;
      fingerprints
          .computeIfAbsent(row.cursor(), absent -> new HashMap<>())
          .merge(hash, 1, Integer::sum);
    }
    hasher =
        new RowHasher(
            schema,
            comparable && !fingerprints.isEmpty()
                ? requireNonNull(group.position()).fingerprinted().keySet()
                : Set.of());
  }

  /** The floor and the fingerprinted cursor values. Every row above all of them is new. */
  Stream<CursorValue> specialValues() {
    return Stream.concat(
        fingerprints.keySet().stream(), Stream.ofNullable(group.floor()).map(Bound::value));
  }

  /** Whether the sink group needs a row. Each fingerprint matches only one row. */
  boolean needsRow(@Nullable CursorValue value, Batch batch, int row) {
    if (value == null) {
      return group.takesNulls();
    }
    if (group.alwaysDelivered() != null && group.alwaysDelivered().contains(value)) {
      return true;
    }
    Map<String, Integer> hashes = fingerprints.get(value);
    boolean wasDelivered =
        !aboveFloor.contains(value)
            || (hashes != null
                && (consume(hashes, hasher.hash(batch, row))
                    || consume(hashes, RowFingerprint.ANY)));
    return wasDelivered == group.inverted();
  }

  private static boolean consume(Map<String, Integer> hashes, String hash) {
    return hashes.containsKey(hash) && hashes.merge(hash, -1, Integer::sum) >= 0;
  }
}
