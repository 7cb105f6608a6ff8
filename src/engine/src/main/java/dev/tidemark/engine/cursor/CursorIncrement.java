package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.RowFingerprint;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The slices that one job reads from an entity with a cursor.
 *
 * @param columns the names and types of the columns that are read
 * @param slices at least one slice, whose range may be empty
 * @param goal the highest cursor that is available to load
 * @param caughtUp whether the last slice ends at the goal
 * @param changesPosition whether the stored position changes even if no row is new
 */
public record CursorIncrement(
    Cursor cursor,
    Map<String, String> columns,
    List<SinkGroup> groups,
    List<CursorSlice> slices,
    @Nullable CursorValue goal,
    boolean caughtUp,
    boolean changesPosition)
    implements Increment {
  /** A single slice that reads a range again. The stored positions do not change. */
  public static CursorIncrement reloading(
      Cursor cursor, Schema schema, List<SinkGroup> groups, Interval range) {
    CursorSlice slice =
        new CursorSlice(
            CursorRange.of(cursor, range),
            new CursorRange(cursor, List.of(), false),
            null,
            List.of());
    return new CursorIncrement(
        cursor, RowHasher.columnsOf(schema), groups, List.of(slice), null, true, true);
  }

  /** A single slice that covers every row which the second group has and the first one lacks. */
  public CursorIncrement betweenGroups() {
    SinkGroup behind = groups.get(0);
    SinkGroup ahead = groups.get(1);
    CursorValue top = ahead.watermark();
    for (RowFingerprint row : RowFingerprint.decode(ahead.fingerprints(), cursor.type())) {
      top = CursorValue.max(top, row.cursor());
    }
    List<Interval> gap =
        top == null ? List.of() : List.of(new Interval(behind.floor(), Bound.including(top)));
    CursorSlice slice =
        new CursorSlice(
            new CursorRange(cursor, gap, behind.takesNulls()),
            new CursorRange(cursor, List.of(), false),
            null,
            List.of());
    return new CursorIncrement(cursor, columns, groups, List.of(slice), goal, false, true);
  }

  /** The same slices, with a filter that passes only the rows that one group already has. */
  public CursorIncrement receivedBy(int group) {
    SinkGroup own = groups.get(group);
    SinkGroup inverted =
        new SinkGroup(own.position(), own.fingerprints(), own.floor(), true, null, true);
    return new CursorIncrement(cursor, columns, List.of(inverted), slices, goal, caughtUp, true);
  }

  @Override
  public int groupCount() {
    return groups.size();
  }

  @Override
  public int sliceCount() {
    return slices.size();
  }

  @Override
  public String describe(int slice) {
    return range(slice).toString();
  }

  @Override
  public CursorRange range(int slice) {
    return slices.get(slice).range();
  }

  @Override
  public RowFilter rowFilter(int slice, Schema schema) {
    return new DeliveredRowFilter(this, slice, schema);
  }

  @Override
  public ReadPosition advance(
      int groupIndex,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    SinkGroup group = groups.get(groupIndex);
    List<CursorSlice> done = slices.subList(0, splitStats.size());
    ReadPosition next = done.get(done.size() - 1).next().get(groupIndex);
    boolean sameColumns =
        group.position() == null || group.position().fingerprinted().equals(columns);
    // Stored fingerprints are kept where the slices made no new ones.
    Stream<RowFingerprint> unread =
        RowFingerprint.decode(group.fingerprints(), cursor.type()).stream()
            .filter(
                row -> done.stream().noneMatch(slice -> slice.remembered().contains(row.cursor())))
            .map(row -> sameColumns ? row : row.withAnyHash());
    Stream<RowFingerprint> read =
        splitStats.stream()
            .flatMap(List::stream)
            .flatMap(each -> RowFingerprint.decode(each.fingerprints(), cursor.type()).stream());
    Interval aboveFloor = Interval.from(next.floor());
    String id =
        RowFingerprint.store(
            Stream.concat(unread, read).filter(row -> aboveFloor.contains(row.cursor())).toList(),
            chunks);
    ReadPosition.LargeTie largeTie = next.crowd();
    if (largeTie != null && largeTie.rows() == 0) {
      long rows = splitStats.get(done.size() - 1).stream().mapToLong(SplitCursorStats::atTop).sum();
      largeTie = new ReadPosition.LargeTie(largeTie.value(), rows);
    }
    long nullsRead = splitStats.get(0).stream().mapToLong(SplitCursorStats::nulls).sum();
    long nulls = group.takesNulls() ? nullsRead : next.nulls();
    return new ReadPosition(
        next.watermark(),
        next.floor(),
        id,
        columns,
        next.pins(),
        next.horizon(),
        largeTie,
        nulls,
        next.futures());
  }
}
