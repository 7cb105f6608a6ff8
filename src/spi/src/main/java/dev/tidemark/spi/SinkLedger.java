package dev.tidemark.spi;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/**
 * What a sink stores about its last commit, together with the target's rows.
 *
 * @param epoch rises by one with every commit that is published or abandoned
 * @param lastCommit null if nothing was ever published
 * @param position the watermarks that the last commit reached, as a JSON object
 * @param counts what the last commit did
 */
public record SinkLedger(
    long epoch, @Nullable String lastCommit, String position, RowCounts counts) {
  public static final int FORMAT = 1;
  public static final SinkLedger EMPTY = new SinkLedger(0, null, "{}", RowCounts.NONE);

  /** Refuses a ledger that a later version wrote. */
  public static void requireFormat(long format, String where) {
    if (format != FORMAT) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_STATE,
          "the ledger in " + where + " has format " + format + ", which this version cannot read",
          "upgrade Tidemark");
    }
  }

  /** Whether the last commit put rows in the target. */
  public boolean leftRows() {
    return counts.inserted() + counts.updated() > 0;
  }

  /** The ledger of a target that no longer has its rows. */
  public SinkLedger withoutRows() {
    return new SinkLedger(epoch, null, "{}", RowCounts.NONE);
  }

  public boolean hasPublished(SinkLoad load) {
    return load.commit().equals(lastCommit);
  }

  /** Refuses a load that was planned before the sink last changed. */
  public void requireEpochOf(SinkLoad load) {
    if (epoch != load.epoch()) {
      throw overtaken();
    }
  }

  /** The error for a load whose epoch another commit has taken. */
  public static TidemarkException overtaken() {
    return new TidemarkException(
        ErrorCode.OVERTAKEN,
        "another run committed to the sink or abandoned this commit, so nothing was published",
        "run again");
  }
}
