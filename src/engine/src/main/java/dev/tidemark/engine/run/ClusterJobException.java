package dev.tidemark.engine.run;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/**
 * Says that a job on a cluster did not succeed, and whether another job may take its place. Its
 * cause is the error for the user.
 */
public final class ClusterJobException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What is known of the job. */
  public enum Status {
    /** It has ended, and the same job could succeed if it were submitted again. */
    REPEATABLE,
    /** It has ended, and someone stopped it or the runner has already repeated what failed. */
    FINAL,
    /** It may still be running, so nothing may be started beside it or cleaned up under it. */
    UNKNOWN
  }

  private final Status status;

  public ClusterJobException(Status status, String what, String fix, @Nullable Throwable cause) {
    super(what, new TidemarkException(ErrorCode.CLUSTER_FAILED, what, fix));
    this.status = status;
    if (cause != null) {
      addSuppressed(cause);
    }
  }

  /** For a job that has ended. {@code job} is a phrase such as "the Flink job 4f2a". */
  public static ClusterJobException ended(
      Status status, String job, String why, @Nullable Throwable cause) {
    return new ClusterJobException(
        status,
        job + " ended with no result: " + why,
        "look in the runner's console, then run again; nothing was lost",
        cause);
  }

  /** For a job of which the cluster gives no more news. */
  public static ClusterJobException lostContact(String job, String why, @Nullable Throwable cause) {
    return new ClusterJobException(
        Status.UNKNOWN,
        "lost contact with " + job + ", which may still be running: " + why,
        "check that the cluster is up, and let that job end or cancel it there; then run again",
        cause);
  }

  /** The first line of the innermost cause, which is the one that runners wrap many times. */
  public static String reason(Throwable thrown) {
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root.toString().lines().findFirst().orElse("");
  }

  public Status status() {
    return status;
  }

  public Problem problem() {
    return TidemarkException.explain(this);
  }
}
