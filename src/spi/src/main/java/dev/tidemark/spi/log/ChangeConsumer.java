package dev.tidemark.spi.log;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Schema;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * Takes one table's changes from a pass over the log: whole transactions that committed past its
 * mark, in the order of their commits. Those that leave the table alone need not be told.
 */
public interface ChangeConsumer {
  ReadSpec table();

  /**
   * The columns to give, each in the type that the source described or else as text, with the very
   * values that a snapshot gives.
   */
  Schema columns();

  /**
   * Those of the columns by which sinks know a row. An update that may change one is a {@link
   * ChangeKind#DELETE}, and then the new row.
   */
  List<String> key();

  LogCheckpoint checkpoint();

  /** Whether a sink keeps each version of a row, and not just the last. */
  boolean keepsHistory();

  /** Whether a sink applies deletes. */
  boolean takesDeletes();

  /** Starts a transaction, with the time of its commit. */
  void begin(Instant time);

  /**
   * Where the next row goes: add one value to each of the first vectors, one for each of {@link
   * #columns}, then call {@link #add}.
   */
  Batch batch();

  /** Ends a row. */
  default void add(ChangeKind change) {
    add(change, List.of());
  }

  /**
   * Ends a row of which the log left some columns out as unchanged. See {@link ChangeKind#KEPT}.
   */
  void add(ChangeKind change, List<Integer> kept);

  /** Every row is deleted, at this point of the transaction. */
  void truncate();

  /** Ends the transaction. Reading from this position gives the one after it. */
  void commit(CursorValue position);

  /**
   * Ends the transaction, and gives the {@link LogCheckpoint#context} that belongs to its position.
   * The memory is only worked out if a slice ends there, which may be after later calls.
   */
  void commit(CursorValue position, Supplier<String> memory);

  /** Forgets the transaction that has begun. */
  void rollback();

  /** Adds to a counted warning. */
  void warn(CountedWarning remark);

  /**
   * Gives the {@link LogCheckpoint#context} for the end of the pass, if it has changed. Positions
   * before the end keep the old one.
   */
  void updateContext(String memory);

  /**
   * Ends this follower's part. What was committed is still loaded, and then the problem is
   * reported. Half a row does no harm.
   */
  void fail(Problem problem);
}
