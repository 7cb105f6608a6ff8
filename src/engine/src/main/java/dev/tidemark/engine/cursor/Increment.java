package dev.tidemark.engine.cursor;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The new rows that one job reads from an incremental source. There is one implementation for each
 * way of finding new rows. Staging, intents and sink groups work the same for all of them.
 */
public interface Increment extends Serializable {
  /** Removes from one split the rows that each sink group has already received. */
  interface RowFilter {
    /**
     * Returns one batch for each sink group. The batches are valid until the next call.
     *
     * @param file the rows' source file; always known if files go to several sink groups
     */
    List<Batch> apply(Batch batch, @Nullable String file);

    default SplitCursorStats stats() {
      return SplitCursorStats.NONE;
    }
  }

  /** The column or log that the watermark is a value of. */
  Cursor cursor();

  int groupCount();

  /** Always at least one. A slice may be empty. */
  int sliceCount();

  /** The watermark at which all available rows are loaded; null if no watermark shows that. */
  @Nullable CursorValue goal();

  /** Whether the last slice is the end of the available rows. */
  boolean caughtUp();

  /** Describes a slice for the user. */
  String describe(int slice);

  /** The range to request from the source; null if the splits alone define the rows. */
  @Nullable CursorRange range(int slice);

  RowFilter rowFilter(int slice, Schema schema);

  /**
   * Returns a sink group's position after the first slices are delivered.
   *
   * @param splitStats for each of those slices, the statistics of each split
   * @param stored reads a chunk that the group's stored position refers to
   * @param chunks receives the new chunks that the returned position refers to
   */
  ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks);
}
