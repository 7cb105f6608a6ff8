package dev.tidemark.engine.cursor;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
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
 * Removes from one split the rows that each sink group has already received. It also collects the
 * fingerprints and counts that the next position needs.
 */
final class DeliveredRowFilter implements Increment.RowFilter {
  private final CursorSlice slice;
  private final int column;
  private final Cursor.Reader reader;
  private final RowHasher hasher;
  private final List<DeliveredRowIndex> groups;
  private final List<Batch> filtered;
  private final List<RowFingerprint> fingerprints = new ArrayList<>();
  private long atTop;
  private long nulls;

  /**
   * The fast path: a row strictly between these two cursor values is new to every sink group and
   * needs no fingerprint, so the row is not examined.
   */
  private long uncheckedAbove = Long.MAX_VALUE;

  private long uncheckedBelow = Long.MIN_VALUE;

  DeliveredRowFilter(CursorIncrement increment, int sliceIndex, Schema schema) {
    slice = increment.slices().get(sliceIndex);
    column = schema.indexOf(increment.cursor().column());
    reader = increment.cursor().reader();
    hasher = new RowHasher(schema, schema.names());
    groups =
        increment.groups().stream()
            .map(group -> new DeliveredRowIndex(group, increment, schema))
            .toList();
    filtered = groups.stream().map(group -> new Batch(schema)).toList();
    CursorValue top = slice.top();
    DataType type = schema.get(column).type();
    if (top != null && type.fitsLong() && type.scale() == 0 && slice.range().contains(top)) {
      findUncheckedRange(top);
    }
  }

  private void findUncheckedRange(CursorValue top) {
    uncheckedBelow = toLong(top);
    for (Interval interval : slice.remembered().intervals()) {
      uncheckedBelow =
          Math.min(
              uncheckedBelow,
              interval.lower() == null ? Long.MIN_VALUE : toLong(interval.lower().value()));
    }
    Bound start = slice.range().intervals().get(0).lower();
    Stream<CursorValue> needingChecks =
        groups.stream()
            .flatMap(DeliveredRowIndex::specialValues)
            .filter(value -> !value.isAbove(top));
    uncheckedAbove =
        Stream.concat(needingChecks, Stream.ofNullable(start).map(Bound::value))
            .mapToLong(DeliveredRowFilter::toLong)
            .max()
            .orElse(Long.MIN_VALUE);
    // A sink group whose floor is above this slice takes none of the rows, so check every row.
    if (slice.next().stream()
        .anyMatch(next -> next.floor() != null && next.floor().value().isAbove(top))) {
      uncheckedAbove = Long.MAX_VALUE;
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
    boolean hasUncheckedRange = uncheckedAbove < uncheckedBelow;
    List<BitSet> dropped = groups.stream().map(group -> new BitSet()).toList();
    for (int row = 0; row < batch.rows(); row++) {
      if (!hasUncheckedRange
          || cursors.isNull(row)
          || cursors.getLong(row) <= uncheckedAbove
          || cursors.getLong(row) >= uncheckedBelow) {
        examine(batch, row, dropped);
      }
    }
    return IntStream.range(0, groups.size())
        .mapToObj(group -> without(dropped.get(group), batch, filtered.get(group)))
        .toList();
  }

  private void examine(Batch batch, int row, List<BitSet> dropped) {
    CursorValue value =
        batch.vector(column).isNull(row) ? null : reader.read(batch.vector(column), row);
    boolean inRange = value == null ? slice.range().nulls() : slice.range().contains(value);
    for (int group = 0; group < groups.size(); group++) {
      dropped.get(group).set(row, !inRange || !groups.get(group).needsRow(value, batch, row));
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
      fingerprints.add(new RowFingerprint(value, hasher.hash(batch, row)));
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
  public SplitCursorStats stats() {
    return new SplitCursorStats(
        RowFingerprint.encode(fingerprints), null, atTop, nulls, null, List.of());
  }
}
