package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The committed changes of one connection's tables. It opens nothing until it must, and is not
 * thread-safe.
 *
 * <p>A position lies between transactions: all that committed up to it, and none after.
 */
public interface ChangeLog extends AutoCloseable {
  /**
   * Entities of one connection whose logs have the same name are read in one pass. It opens
   * nothing.
   */
  String name();

  /** The type of its positions. It opens nothing. */
  CursorType type();

  /**
   * All that the server lacks for reading these tables, in the order to mend it. It changes
   * nothing.
   *
   * <p>{@code cdc setup} first asks about each table alone. If one of the needs has no statements,
   * it runs nothing for that table. So a table that the statements would break must have such a
   * need from the start. Setup then meets the needs of the other tables, one table at a time, and
   * gives up on a table when a statement fails. At the end it asks about all the tables that are
   * not ready together, and prints those statements, so they must work when run in that order.
   */
  List<Prerequisite> missingPrerequisites(List<ReadSpec> tables);

  /**
   * Warnings of what capturing this table could do to the source's application later on. {@code cdc
   * setup} prints them before it runs any statement. It changes nothing.
   */
  default List<Problem> setupWarnings(ReadSpec table) {
    return List.of();
  }

  /** Runs a need's statements. */
  void satisfy(Prerequisite need);

  /**
   * Waits until the server has started to capture the tables that setup has prepared, and throws if
   * it does not. It is called once, with all the tables that have no needs left.
   */
  default void awaitCapture(List<ReadSpec> tables, Consumer<Problem> warn) {}

  /** How the user can make the log include unchanged values, if it leaves some out of updates. */
  default String fixForOmittedValues() {
    return "have the database log every column of an updated row";
  }

  /** Statements that would stop the capture of a table, for a user who wants that. */
  List<String> undoStatements(ReadSpec table);

  /**
   * The columns that are unique at every moment, and that a delete always has; none if there are
   * none.
   */
  List<String> key(ReadSpec table);

  /** Where the server keeps a reader's place, if it does. It opens nothing. */
  default Optional<ReplicationSlot> slot() {
    return Optional.empty();
  }

  /**
   * Marks the start of a snapshot, once any slot exists. Every change is then either seen by each
   * query that starts after this call, or lies past the mark, or both.
   */
  LogCheckpoint checkpointBeforeSnapshot(ReadSpec table);

  /**
   * Reads once through the log, from the lowest of the followers' marks to a position that it notes
   * at its start, in constant memory. It tells the server of no position.
   *
   * <p>It never skips a change. A follower whose changes are gone, or cannot be told for sure, is
   * given {@link ChangeConsumer#fail}, and the others go on.
   *
   * @param alive is called at least once a second, and throws if the run was stopped
   * @return the position up to which every follower that has not failed has all its changes
   */
  CursorValue read(List<? extends ChangeConsumer> followers, Runnable alive);

  /** How a table's reading stands, without reading. {@code mark} is null before a snapshot. */
  ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint mark);

  @Override
  void close();

  /** The stop for changes that can no longer be read. {@code why} completes "because ...". */
  static Problem gap(ReadSpec table, String why) {
    return new Problem(
        ErrorCode.LOG_GAP,
        "changes to " + table.key() + " would be missed, because " + why,
        table.place(),
        "run with --full-refresh, which takes a new snapshot and brings the targets in line with"
            + " it");
  }
}
