package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.OptionalLong;

/**
 * Holds a table's rows until they are published. Each row has a unique {@link #TAG}, which
 * increases in the order of reading and identifies the attempt that staged the row.
 */
public interface StagingArea {
  String TAG = "tidemark_tag";
  Column TAG_COLUMN = Column.of(TAG, DataType.of(TypeKind.BIGINT));

  /** A tag's low bits count the rows of one attempt. */
  int ROW_BITS = 31;

  /** A tag's middle bits identify the attempt at a split. The high bits are the split's number. */
  int ATTEMPT_BITS = 20;

  void prepare(SinkLoad load);

  StagingWriter writer(SinkLoad load, int split);

  /**
   * Does any work that must precede the publishing transaction. It may be called for a load that is
   * already published.
   */
  default void preload(SinkLoad load, List<StagingReceipt> receipts) {}

  /**
   * Returns the name of a table that holds exactly the rows of these receipts, in the types of
   * {@link TableDefinition#typeOf}. It is called inside the publishing transaction.
   *
   * @throws TidemarkException if a row is missing
   */
  String open(SinkLoad load, List<StagingReceipt> receipts);

  /** The lowest value of an integer key's first column, if {@link #open} has come across it. */
  default OptionalLong lowestKey() {
    return OptionalLong.empty();
  }

  /** Turns the opened stage into a target that does not exist yet. Returns false if it cannot. */
  default boolean renameToTarget(SinkLoad load) {
    return false;
  }

  /**
   * Replaces the target with the opened stage, if that is cheaper than copying and changes only the
   * rows. Returns how many rows the target had, or empty if nothing was done.
   */
  default OptionalLong replace(SinkLoad load) {
    return OptionalLong.empty();
  }

  /** Fails if the stage's row count has changed. This is the last step of publishing the rows. */
  default void requireUnchanged(SinkLoad load, long rows) {}

  void discard(SinkLoad load);

  void sweep();

  /** Returns the prefix of the names of a target's stage tables. */
  static String prefix(String project, TableDefinition table) {
    return "tidemark_stage_" + Identifiers.digest(project + "\n" + table.simpleName()) + "_";
  }

  /** The tag of the first row of an attempt. */
  static long firstTag(int split, int attempt) {
    return ((long) split << ATTEMPT_BITS | attempt) << ROW_BITS;
  }

  /** Refuses an attempt with more rows than its tags can count. */
  static void requireRoom(long rows) {
    if (rows >= 1L << ROW_BITS) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "one split has more than 2,147,483,647 rows",
          "divide the read with 'partitions' or 'max_window'");
    }
  }
}
