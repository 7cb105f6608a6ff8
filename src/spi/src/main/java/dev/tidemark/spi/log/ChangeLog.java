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
 * The committed changes of one connection's tables. It connects only when it must, and is not
 * thread-safe.
 *
 * <p>A position always lies between two transactions, so every transaction is wholly before or
 * after it.
 */
public interface ChangeLog extends AutoCloseable {
  /**
   * The entities of a connection whose logs have one name are read together. This does not connect.
   */
  String name();

  /** The type of its positions. This does not connect. */
  CursorType type();

  /**
   * All that the server lacks for reading these tables, in the order to fix it. This changes
   * nothing.
   *
   * <p>{@code cdc setup} first asks about each table alone, and runs nothing for a table that has a
   * manual prerequisite. So a table that the statements would break must have a manual one from the
   * start. Setup then runs the statements of the other tables, one table at a time, and gives up on
   * a table when a statement fails. At the end it asks about all the remaining tables together and
   * prints their statements, which must therefore work in that order.
   */
  List<Prerequisite> missingPrerequisites(List<ReadSpec> tables);

  /**
   * Warnings of what capturing this table could do to the source's application later on. {@code cdc
   * setup} prints them before it runs any statement. It changes nothing.
   */
  default List<Problem> setupWarnings(ReadSpec table) {
    return List.of();
  }

  /** Runs the statements of a prerequisite. */
  void satisfy(Prerequisite prerequisite);

  /**
   * Waits until the server has started to capture the tables that setup has prepared, and throws if
   * it does not. It is called once, with all the tables that are ready.
   */
  default void awaitCapture(List<ReadSpec> tables, Consumer<Problem> warn) {}

  /** How the user can make the log include unchanged values, if it leaves some out of updates. */
  default String fixForOmittedValues() {
    return "have the database log every column of an updated row";
  }

  /** Statements that would stop the capture of a table, for a user who wants that. */
  List<String> undoStatements(ReadSpec table);

  /** The columns that are always unique and that every logged delete includes. It may be empty. */
  List<String> key(ReadSpec table);

  /** The slot in which the server keeps the read position, if it has one. This does not connect. */
  default Optional<ReplicationSlot> slot() {
    return Optional.empty();
  }

  /**
   * The checkpoint from which the log is read after a snapshot. Any slot exists by now. Every
   * change must be visible to the queries that start after this call, or lie after the checkpoint,
   * or both.
   */
  LogCheckpoint checkpointBeforeSnapshot(ReadSpec table);

  /**
   * Reads the log once in constant memory, from the lowest of the consumers' checkpoints to the end
   * that the log has when this starts. It acknowledges nothing to the server.
   *
   * <p>It never skips a change. If a consumer's changes are gone or cannot be decoded with
   * certainty, it calls {@link ChangeConsumer#fail} on that consumer and continues with the others.
   *
   * @param alive must be called at least once a second; it throws if the run was stopped
   * @return the position up to which every consumer that has not failed has all its changes
   */
  CursorValue read(List<? extends ChangeConsumer> consumers, Runnable alive);

  /**
   * How far behind a table is, without reading changes. The checkpoint is null before a snapshot.
   */
  ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint checkpoint);

  @Override
  void close();

  /** The error for changes that can no longer be read. {@code why} completes "because ...". */
  static Problem gap(ReadSpec table, String why) {
    return new Problem(
        ErrorCode.LOG_GAP,
        "changes to " + table.key() + " would be missed, because " + why,
        table.place(),
        "run with --full-refresh, which takes a new snapshot and brings the targets in line with"
            + " it");
  }
}
