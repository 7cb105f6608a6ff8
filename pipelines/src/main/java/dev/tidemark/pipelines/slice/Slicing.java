package dev.tidemark.pipelines.slice;

import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.type.Schema;
import dev.tidemark.state.Fingerprint;
import dev.tidemark.state.Position;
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
public record Slicing(
    Cursor cursor,
    Map<String, String> columns,
    List<Lane> lanes,
    List<Slice> slices,
    @Nullable CursorValue goal,
    boolean caughtUp,
    boolean moves)
    implements Increment {
  /** One slice that leaves every position where it is. */
  public static Slicing reloading(Cursor cursor, Schema schema, List<Lane> lanes, Interval range) {
    Slice slice =
        new Slice(
            CursorRange.of(cursor, range),
            new CursorRange(cursor, List.of(), false),
            null,
            List.of());
    return new Slicing(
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
  public Sieve sieve(int slice, Schema schema) {
    return new Gate(this, slice, schema);
  }

  @Override
  public Position advance(
      int laneIndex,
      List<List<Sighting>> sightings,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    Lane lane = lanes.get(laneIndex);
    List<Slice> done = slices.subList(0, sightings.size());
    Position next = done.get(done.size() - 1).next().get(laneIndex);
    boolean sameColumns =
        lane.position() == null || lane.position().fingerprinted().equals(columns);
    Stream<Fingerprint> unread =
        Fingerprint.decode(lane.seen(), cursor.type()).stream()
            .filter(
                row -> done.stream().noneMatch(slice -> slice.remembered().contains(row.cursor())))
            .map(row -> sameColumns ? row : row.blurred());
    Stream<Fingerprint> read =
        sightings.stream()
            .flatMap(List::stream)
            .flatMap(each -> Fingerprint.decode(each.fingerprints(), cursor.type()).stream());
    Interval open = Interval.from(next.floor());
    String id =
        Fingerprint.store(
            Stream.concat(unread, read).filter(row -> open.contains(row.cursor())).toList(),
            chunks);
    Position.Crowd crowd = next.crowd();
    if (crowd != null && crowd.rows() == 0) {
      crowd =
          new Position.Crowd(
              crowd.value(),
              sightings.get(sightings.size() - 1).stream().mapToLong(Sighting::atTop).sum());
    }
    long nulls =
        lane.takesNulls()
            ? sightings.get(0).stream().mapToLong(Sighting::nulls).sum()
            : next.nulls();
    return new Position(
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
