package dev.tidemark.pipelines.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.slice.SplitCursorStats;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Some slices of a {@link ChangeBacklog}.
 *
 * @param slices at least one. Only the first can start with a TRUNCATE.
 */
public record ChangeIncrement(
    ScratchFolder spool, List<ReadPosition> lanes, List<ChangeLogSlice> slices, boolean caughtUp)
    implements LogIncrement {
  /** One that reads nothing, and leaves every lane where it is. */
  public static ChangeIncrement ofNothing(ScratchFolder spool, List<ReadPosition> lanes) {
    return new ChangeIncrement(
        spool,
        lanes,
        List.of(new ChangeLogSlice(ChangeBacklog.lowest(lanes), List.of(), null)),
        true);
  }

  @Override
  public CursorType type() {
    return requireNonNull(lanes.get(0).watermark()).type();
  }

  @Override
  public long micros() {
    return requireNonNullElse(
        slices.get(0).truncated(), requireNonNull(slices.get(0).end().log()).micros());
  }

  @Override
  public boolean sweeps(int lane) {
    return slices.get(0).truncated() != null && slices.get(0).isPast(lanes.get(lane));
  }

  /** Whether any position changes. */
  public boolean moves() {
    return lanes.stream().anyMatch(slices.get(slices.size() - 1)::isPast);
  }

  /** Whether a sink has anything to do. */
  public boolean hasChanges() {
    return slices.get(0).truncated() != null || rows() > 0;
  }

  public long rows() {
    return slices.stream().mapToLong(ChangeLogSlice::rows).sum();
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
    return "the changes up to " + slices.get(slice).end().watermark();
  }

  /** At most so many splits, each of them some of a slice's pieces in a row. */
  public List<String> splits(int slice, int most) {
    long pieces = slices.get(slice).pieces().size();
    long count = Math.min(pieces, most);
    return LongStream.range(0, count)
        .mapToObj(i -> i * pieces / count + "-" + (i + 1) * pieces / count)
        .toList();
  }

  /** The changes of one split, in the columns that they were spooled in. */
  public BatchReader read(int slice, String split, Schema columns) {
    String[] ends = split.split("-", 2);
    return new SpoolFileReader(
        spool,
        columns,
        slices.get(slice).pieces().subList(Integer.parseInt(ends[0]), Integer.parseInt(ends[1])));
  }

  @Override
  public RowFilter sieve(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        lanes.stream().map(lane -> slices.get(slice).isPast(lane) ? batch : none).toList();
  }

  @Override
  public ReadPosition advance(
      int lane,
      List<List<SplitCursorStats>> sightings,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    ChangeLogSlice last = slices.get(sightings.size() - 1);
    return last.isPast(lanes.get(lane)) ? last.end() : lanes.get(lane);
  }
}
