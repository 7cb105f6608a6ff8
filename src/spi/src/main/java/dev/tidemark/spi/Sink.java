package dev.tidemark.spi;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import java.util.List;
import java.util.Optional;

/**
 * One entity to write. Rows are first staged where readers cannot see them. A split may be staged
 * by several attempts, and only the attempts whose receipts are given to {@link #publish} count. A
 * sink is not thread-safe, so each split opens its own.
 */
public interface Sink extends AutoCloseable {
  /** A Beam graph cannot loop, so the number of rounds of prepare tasks is fixed. */
  int TASK_ROUNDS = 3;

  /**
   * Reads the ledger, and changes nothing. A target that is gone or was emptied has no last commit.
   */
  SinkLedger ledger();

  /**
   * Throws if the target cannot take a load, and changes nothing.
   *
   * @return a warning for each change that publishing will make to the target's columns
   */
  default List<Problem> check(SinkLoad load) {
    return List.of();
  }

  /** Throws if the user is known to lack the right to write the target, and changes nothing. */
  default void checkAccess() {}

  /** Creates the place where a load is staged. It may be called more than once. */
  void prepare(SinkLoad load);

  /** Starts one attempt to stage one split. */
  StagingWriter stage(SinkLoad load, int split);

  /**
   * Lists the <em>prepare tasks</em> that can run now: work that {@link #publish} would otherwise
   * do by itself, such as rewriting files. With {@link Capability#PREPARE_TASKS}, the workers run
   * them in parallel and then ask again, for up to {@link #TASK_ROUNDS} rounds. Recovery skips
   * this, so {@link #publish} must do whatever is left.
   *
   * @return for each task, any text by which {@link #runTask} knows what to do
   */
  default List<String> pendingTasks(SinkLoad load, List<StagingReceipt> receipts) {
    return List.of();
  }

  /** Runs a prepare task, and stores its result where readers cannot see it. It may be repeated. */
  default void runTask(SinkLoad load, String task) {}

  /**
   * Publishes exactly the rows of these receipts, and records the commit in the ledger in the same
   * atomic step. Called again for the same load, it changes nothing and returns the same counts. It
   * throws, with the target unchanged, if the ledger's epoch is not the load's or a staged row is
   * missing.
   *
   * @param position text to store in the ledger, which says how far the target has been loaded
   */
  RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position);

  /**
   * Makes sure that an unpublished load can never be published, even by a run that is only paused.
   * The usual way is to raise the ledger's epoch. It may also remove the load's staged rows.
   *
   * @return the load's counts, if the load turns out to be published already
   */
  Optional<RowCounts> abandon(SinkLoad load);

  /** Removes all staged rows of this sink. The caller holds the lease, and no commit is open. */
  void removeStaging();

  @Override
  void close();
}
