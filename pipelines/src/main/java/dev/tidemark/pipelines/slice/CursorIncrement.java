package dev.tidemark.pipelines.slice;

import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.type.Schema;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.RowFingerprint;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one job reads of an entity that has a cursor.
 *
 * @param columns the names and types of the columns that are read
 * @param slices at least one, whose range may be empty
 * @param goal the highest cursor that there is to load
 * @param caughtUp whether the last slice reaches it
 * @param moves whether the position changes even if no row turns out to be new
 */
public record CursorIncrement(
    Cursor cursor,
    Map<String, String> columns,
    List<SinkGroup> lanes,
    List<CursorSlice> slices,
    @Nullable CursorValue goal,
    boolean caughtUp,
    boolean moves)
    implements Increment {
  /** One slice that leaves every position where it is. */
  public static CursorIncrement reloading(
      Cursor cursor, Schema schema, List<SinkGroup> lanes, Interval range) {
    CursorSlice slice =
        new CursorSlice(
            CursorRange.of(cursor, range),
            new CursorRange(cursor, List.of(), false),
            null,
            List.of());
    return new CursorIncrement(
        cursor, RowHasher.columnsOf(schema), lanes, List.of(slice), null, true, true);
  }

  @Override
  public int laneCount() {
    return lanes.size();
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
  public RowFilter sieve(int slice, Schema schema) {
    return new DeliveredRowFilter(this, slice, schema);
  }

  @Override
  public ReadPosition advance(
      int laneIndex,
      List<List<SplitCursorStats>> sightings,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    SinkGroup lane = lanes.get(laneIndex);
    List<CursorSlice> done = slices.subList(0, sightings.size());
    ReadPosition next = done.get(done.size() - 1).next().get(laneIndex);
    boolean sameColumns =
        lane.position() == null || lane.position().fingerprinted().equals(columns);
    Stream<RowFingerprint> unread =
        RowFingerprint.decode(lane.seen(), cursor.type()).stream()
            .filter(
                row -> done.stream().noneMatch(slice -> slice.remembered().contains(row.cursor())))
            .map(row -> sameColumns ? row : row.blurred());
    Stream<RowFingerprint> read =
        sightings.stream()
            .flatMap(List::stream)
            .flatMap(each -> RowFingerprint.decode(each.fingerprints(), cursor.type()).stream());
    Interval open = Interval.from(next.floor());
    String id =
        RowFingerprint.store(
            Stream.concat(unread, read).filter(row -> open.contains(row.cursor())).toList(),
            chunks);
    ReadPosition.LargeTie crowd = next.crowd();
    if (crowd != null && crowd.rows() == 0) {
      crowd =
          new ReadPosition.LargeTie(
              crowd.value(),
              sightings.get(sightings.size() - 1).stream()
                  .mapToLong(SplitCursorStats::atTop)
                  .sum());
    }
    long nulls =
        lane.takesNulls()
            ? sightings.get(0).stream().mapToLong(SplitCursorStats::nulls).sum()
            : next.nulls();
    return new ReadPosition(
        next.watermark(),
        next.floor(),
        id,
        columns,
        next.pins(),
        next.horizon(),
        crowd,
        nulls,
        next.futures());
  }
}
