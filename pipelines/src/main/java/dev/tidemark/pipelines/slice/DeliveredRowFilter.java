package dev.tidemark.pipelines.slice;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Schema;
import dev.tidemark.state.RowFingerprint;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes each lane the rows of one split that it has not had, and notes what must be remembered.
 */
final class DeliveredRowFilter implements Increment.RowFilter {
  private final CursorSlice slice;
  private final int column;
  private final Cursor.Reader reader;
  private final RowHasher hasher;
  private final List<DeliveredRowIndex> lanes;
  private final List<Batch> filtered;
  private final List<RowFingerprint> sighted = new ArrayList<>();
  private long atTop;
  private long nulls;

  /** Every lane takes a row strictly between these two, and it need not be remembered. */
  private long plainAbove = Long.MAX_VALUE;

  private long plainBelow = Long.MIN_VALUE;

  DeliveredRowFilter(CursorIncrement slicing, int sliceIndex, Schema schema) {
    slice = slicing.slices().get(sliceIndex);
    column = schema.indexOf(slicing.cursor().column());
    reader = slicing.cursor().reader();
    hasher = new RowHasher(schema, schema.names());
    lanes =
        slicing.lanes().stream().map(lane -> new DeliveredRowIndex(lane, slicing, schema)).toList();
    filtered = lanes.stream().map(lane -> new Batch(schema)).toList();
    CursorValue top = slice.top();
    DataType type = schema.get(column).type();
    if (top != null && type.fitsLong() && type.scale() == 0 && slice.range().contains(top)) {
      findPlainStretch(top);
    }
  }

  private void findPlainStretch(CursorValue top) {
    plainBelow = toLong(top);
    for (Interval interval : slice.remembered().intervals()) {
      plainBelow =
          Math.min(
              plainBelow,
              interval.lower() == null ? Long.MIN_VALUE : toLong(interval.lower().value()));
    }
    Bound start = slice.range().intervals().get(0).lower();
    Stream<CursorValue> landmarks =
        lanes.stream().flatMap(DeliveredRowIndex::landmarks).filter(value -> !value.isAbove(top));
    plainAbove =
        Stream.concat(landmarks, Stream.ofNullable(start).map(Bound::value))
            .mapToLong(DeliveredRowFilter::toLong)
            .max()
            .orElse(Long.MIN_VALUE);
    // A lane whose floor is past this slice takes none of its rows.
    if (slice.next().stream()
        .anyMatch(next -> next.floor() != null && next.floor().value().isAbove(top))) {
      plainAbove = Long.MAX_VALUE;
    }
  }

  private static long toLong(CursorValue value) {
    return value
        .number()
        .max(BigDecimal.valueOf(Long.MIN_VALUE))
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .setScale(0, RoundingMode.FLOOR)
        .longValueExact();
  }

  @Override
  public List<Batch> apply(Batch batch, @Nullable String file) {
    Vector cursors = batch.vector(column);
    boolean hasPlain = plainAbove < plainBelow;
    List<BitSet> dropped = lanes.stream().map(lane -> new BitSet()).toList();
    for (int row = 0; row < batch.rows(); row++) {
      if (!hasPlain
          || cursors.isNull(row)
          || cursors.getLong(row) <= plainAbove
          || cursors.getLong(row) >= plainBelow) {
        examine(batch, row, dropped);
      }
    }
    return IntStream.range(0, lanes.size())
        .mapToObj(lane -> without(dropped.get(lane), batch, filtered.get(lane)))
        .toList();
  }

  private void examine(Batch batch, int row, List<BitSet> dropped) {
    CursorValue value =
        batch.vector(column).isNull(row) ? null : reader.read(batch.vector(column), row);
    boolean inRange = value == null ? slice.range().nulls() : slice.range().contains(value);
    for (int lane = 0; lane < lanes.size(); lane++) {
      dropped.get(lane).set(row, !inRange || !lanes.get(lane).takes(value, batch, row));
    }
    if (!inRange) {
      return;
    }
    if (value == null) {
      nulls++;
      return;
    }
    atTop += value.equals(slice.top()) ? 1 : 0;
    if (slice.remembered().contains(value)) {
      sighted.add(new RowFingerprint(value, hasher.hash(batch, row)));
    }
  }

  private static Batch without(BitSet dropped, Batch batch, Batch copy) {
    if (dropped.isEmpty()) {
      return batch;
    }
    copy.clear();
    for (int row = dropped.nextClearBit(0);
        row < batch.rows();
        row = dropped.nextClearBit(row + 1)) {
      copy.addRow(batch, row);
    }
    return copy;
  }

  @Override
  public SplitCursorStats sighting() {
    return new SplitCursorStats(
        RowFingerprint.encode(sighted), null, atTop, nulls, null, List.of());
  }
}
