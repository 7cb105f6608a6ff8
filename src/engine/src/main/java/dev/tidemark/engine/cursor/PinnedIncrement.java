package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An increment after which every sink group is at a position that is known in advance.
 *
 * @param read gives the slices, and the rows of its first group
 * @param limit if not null, only the rows that this increment's filter passes are delivered
 */
public record PinnedIncrement(
    Increment read, @Nullable Increment limit, ReadPosition position, boolean caughtUp)
    implements Increment {
  @Override
  public Cursor cursor() {
    return read.cursor();
  }

  @Override
  public int groupCount() {
    return read.groupCount();
  }

  @Override
  public int sliceCount() {
    return read.sliceCount();
  }

  /** After a catch-up, only the next plan can tell how much is left. */
  @Override
  public @Nullable CursorValue goal() {
    return caughtUp ? read.goal() : null;
  }

  @Override
  public String describe(int slice) {
    return read.describe(slice);
  }

  @Override
  public @Nullable CursorRange range(int slice) {
    return read.range(slice);
  }

  @Override
  public RowFilter rowFilter(int slice, Schema schema) {
    RowFilter first =
        limit == null ? (batch, file) -> List.of(batch) : limit.rowFilter(slice, schema);
    RowFilter second = read.rowFilter(slice, schema);
    return (batch, file) ->
        Collections.nCopies(
            groupCount(), second.apply(first.apply(batch, file).get(0), file).get(0));
  }

  @Override
  public ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    return position;
  }
}
