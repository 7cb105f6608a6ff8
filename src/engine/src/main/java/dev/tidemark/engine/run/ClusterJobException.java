package dev.tidemark.engine.run;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/**
 * Reports that a job on a cluster did not succeed, and whether the job may be submitted again. The
 * cause of this exception is the error for the user.
 */
public final class ClusterJobException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What is known of the job. */
  public enum Status {
    /** The job has ended, and could succeed if it were submitted again. */
    REPEATABLE,
    /** The job has ended. Someone stopped it, or the runner has already retried what failed. */
    FINAL,
    /** The job may still be running, so no other job may start and nothing may be cleaned up. */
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

  /** For a job whose status the cluster no longer reports. */
  public static ClusterJobException lostContact(String job, String why, @Nullable Throwable cause) {
    return new ClusterJobException(
        Status.UNKNOWN,
        "lost contact with " + job + ", which may still be running: " + why,
        "check that the cluster is up, and let that job end or cancel it there; then run again",
        cause);
  }

  /**
   * The first line of the innermost cause. Runners wrap the real error many times, and Flink's REST
   * client has the server's stack trace only as the text of its message.
   */
  public static String reason(Throwable thrown) {
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String text =
        root.toString().replaceFirst("(?s).*(Exception on server side:\\R|\\RCaused by: )", "");
    return text.lines().findFirst().orElse("");
  }

  public Status status() {
    return status;
  }

  public Problem problem() {
    return TidemarkException.explain(this);
  }
}
