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
 * What one job reads of an entity that keeps a position. Each way of finding what is new has one;
 * staging, intents and lanes are the same for all.
 */
public interface Increment extends Serializable {
  /** Passes each lane those rows of one split that it has not had. */
  interface RowFilter {
    /**
     * The rows of a batch for each lane, valid until the next call.
     *
     * @param file where the rows are from, which is known whenever files go to several lanes
     */
    List<Batch> apply(Batch batch, @Nullable String file);

    default SplitCursorStats stats() {
      return SplitCursorStats.NONE;
    }
  }

  /** What the watermark is a value of. */
  Cursor cursor();

  int groupCount();

  /** At least one, which may hold nothing. */
  int sliceCount();

  /** The watermark once all that there is has been loaded; null if that does not tell. */
  @Nullable CursorValue goal();

  /** Whether no slice follows these. */
  boolean caughtUp();

  /** What a slice holds, as people read it. */
  String describe(int slice);

  /** The rows to ask a source for; null if its splits say. */
  @Nullable CursorRange range(int slice);

  RowFilter rowFilter(int slice, Schema schema);

  /**
   * Where a lane stands once the first slices are delivered.
   *
   * @param splitStats for each of those slices, one from each of its splits
   * @param stored gives the contents of a chunk that the lane's position names
   * @param chunks is given the new chunks that the result names
   */
  ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks);
}
