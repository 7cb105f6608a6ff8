package dev.tidemark.spi;

import dev.tidemark.spi.problem.Problem;
import java.util.List;
import java.util.Optional;

/**
 * One entity to write. Rows are staged out of readers' sight, by any number of attempts, and then
 * the ones that have receipts are published. Not thread-safe: each split opens its own.
 */
public interface Sink extends AutoCloseable {
  /**
   * Reads the ledger, and changes nothing. A target that is gone or was emptied has no last commit.
   */
  SinkLedger ledger();

  /**
   * Refuses a load that the target cannot take, and changes nothing.
   *
   * @return a warning for each change that publishing will make to the target's columns
   */
  List<Problem> check(SinkLoad load);

  /** Refuses a target that the user is known to have no right to write, and changes nothing. */
  void checkAccess();

  /** Makes room for staging. Safe to repeat. */
  void prepare(SinkLoad load);

  /** Starts an attempt at one split. */
  StagingWriter stage(SinkLoad load, int split);

  /**
   * Publishes exactly the rows of these receipts, and records the commit in the ledger. Asked
   * again, it changes nothing and answers the same. It fails, with the target unchanged, if the
   * ledger has left the load's epoch or a staged row is missing.
   *
   * @param position what the sink holds afterwards, for the ledger
   */
  RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position);

  /**
   * Makes sure that a load which is not published never will be, even by a run that is paused, and
   * removes what it left behind.
   *
   * @return what it changed, if it turns out to be published
   */
  Optional<RowCounts> abandon(SinkLoad load);

  /** Removes all staging of this sink. The caller holds the lease, and no intent is open. */
  void removeStaging();

  @Override
  void close();
}
