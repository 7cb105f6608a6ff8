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
 * Where a table's rows wait to be published. Each row has a {@link #TAG} that is unique, rises in
 * the order that rows were read, and names the attempt that staged it.
 */
public interface StagingArea {
  String TAG = "tidemark_tag";
  Column TAG_COLUMN = Column.of(TAG, DataType.of(TypeKind.BIGINT));

  /** A tag's low bits count the rows of one attempt. */
  int ROW_BITS = 31;

  /** Its middle bits tell apart the attempts at one split. The rest is the split. */
  int ATTEMPT_BITS = 20;

  void prepare(SinkLoad load);

  StagingWriter writer(SinkLoad load, int split);

  /**
   * Does any work that must come before the publishing transaction. It may be asked for a load that
   * is published already.
   */
  default void preload(SinkLoad load, List<StagingReceipt> receipts) {}

  /**
   * Gives, inside the publishing transaction, a table that holds the rows of these receipts and no
   * others, in the types of {@link TableDefinition#typeOf}.
   *
   * @throws TidemarkException if a row is missing
   */
  String open(SinkLoad load, List<StagingReceipt> receipts);

  /** Turns the opened stage into the target, which does not exist yet, if the database can. */
  default boolean become(SinkLoad load) {
    return false;
  }

  /**
   * Puts the opened stage in the place of a target that is to be emptied, if that is cheaper and
   * changes nothing but the rows. Returns how many rows the target had.
   */
  default OptionalLong replace(SinkLoad load) {
    return OptionalLong.empty();
  }

  /**
   * Fails if the opened stage no longer has just these rows. It is asked last in the transaction.
   */
  default void requireUnchanged(SinkLoad load, long rows) {}

  void discard(SinkLoad load);

  void sweep();

  /** How the names of a target's stage tables start. */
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
