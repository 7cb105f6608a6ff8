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
 * Takes one table's changes from a {@link ChangeLog}. The log gives it whole transactions that
 * committed after its checkpoint, in the order of their commits. The log may skip those that do not
 * touch the table.
 */
public interface ChangeConsumer {
  ReadSpec table();

  /**
   * The columns to give, in their described types or as text, with the values that a snapshot
   * gives.
   */
  Schema columns();

  /**
   * The columns by which sinks identify a row. An update that may change one of them must be given
   * as a {@link ChangeKind#DELETE} followed by the new row.
   */
  List<String> key();

  LogCheckpoint checkpoint();

  /** Whether a sink keeps every version of a row, and not only the last. */
  boolean keepsHistory();

  /** Whether a sink applies deletes. */
  boolean takesDeletes();

  /** Starts a transaction, with the time of its commit. */
  void begin(Instant time);

  /**
   * The batch for the next row. Add one value for each of {@link #columns}, then call {@link #add}.
   */
  Batch batch();

  /**
   * Says that the next row has a key that the table did not have before. A change feed shows it.
   */
  default void markInsert() {}

  /** Ends a row. */
  default void add(ChangeKind change) {
    add(change, List.of());
  }

  /**
   * Ends a row of which the log left some columns out as unchanged. See {@link ChangeKind#KEPT}.
   */
  void add(ChangeKind change, List<Integer> kept);

  /** Deletes every row, at this point of the transaction. */
  void truncate();

  /** Ends the transaction. A read from this position starts with the next transaction. */
  void commit(CursorValue position);

  /**
   * The same, with the {@link LogCheckpoint#context} for that position. The supplier is called only
   * if a slice ends there, and perhaps after later calls, so it must not read changing state.
   */
  void commit(CursorValue position, Supplier<String> context);

  /** Forgets the transaction that has begun. */
  void rollback();

  void warn(CountedWarning warning);

  /**
   * Sets the {@link LogCheckpoint#context} for the end of this read. Earlier positions keep theirs.
   */
  void updateContext(String context);

  /**
   * Stops reading for this table, even in the middle of a row. The transactions that were committed
   * are still loaded, and then the problem is reported.
   */
  void fail(Problem problem);
}
