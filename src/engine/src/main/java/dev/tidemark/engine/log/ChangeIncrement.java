package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * The slices of a {@link SpooledBacklog} that one job reads.
 *
 * @param slices at least one slice; only the first can start with a TRUNCATE
 */
public record ChangeIncrement(
    ScratchFolder spool, List<ReadPosition> groups, List<ChangeLogSlice> slices, boolean caughtUp)
    implements LogIncrement {
  /** An increment that reads nothing and changes no position. */
  public static ChangeIncrement ofNothing(ScratchFolder spool, List<ReadPosition> groups) {
    ChangeLogSlice empty = new ChangeLogSlice(SpooledBacklog.lowest(groups), List.of(), null);
    return new ChangeIncrement(spool, groups, List.of(empty), true);
  }

  @Override
  public CursorType type() {
    return requireNonNull(groups.get(0).watermark()).type();
  }

  @Override
  public long micros() {
    ChangeLogSlice first = slices.get(0);
    return requireNonNullElse(first.truncated(), requireNonNull(first.end().log()).micros());
  }

  @Override
  public boolean sweeps(int group) {
    return slices.get(0).truncated() != null && slices.get(0).isPast(groups.get(group));
  }

  public boolean changesPosition() {
    return groups.stream().anyMatch(slices.get(slices.size() - 1)::isPast);
  }

  /** Whether the slices contain any row or a TRUNCATE. */
  public boolean hasChanges() {
    return slices.get(0).truncated() != null || rows() > 0;
  }

  public long rows() {
    return slices.stream().mapToLong(ChangeLogSlice::rows).sum();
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
    return "the changes up to " + slices.get(slice).end().watermark();
  }

  /**
   * Divides a slice into at most {@code maxSplits} splits. Each is a range of the slice's pieces.
   */
  public List<String> splits(int slice, int maxSplits) {
    long pieces = slices.get(slice).pieces().size();
    long count = Math.min(pieces, maxSplits);
    return LongStream.range(0, count)
        .mapToObj(i -> i * pieces / count + "-" + (i + 1) * pieces / count)
        .toList();
  }

  /** Reads the changes of one split from the spool files. */
  public BatchReader read(int slice, String split, Schema columns) {
    String[] ends = split.split("-", 2);
    int from = Integer.parseInt(ends[0]);
    int to = Integer.parseInt(ends[1]);
    return new SpoolFileReader(spool, columns, slices.get(slice).pieces().subList(from, to));
  }

  @Override
  public RowFilter rowFilter(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        groups.stream().map(group -> slices.get(slice).isPast(group) ? batch : none).toList();
  }

  @Override
  public ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    ChangeLogSlice last = slices.get(splitStats.size() - 1);
    return last.isPast(groups.get(group)) ? last.end() : groups.get(group);
  }
}
