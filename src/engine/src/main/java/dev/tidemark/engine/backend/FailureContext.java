package dev.tidemark.engine.backend;

import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.WriteSpec;
import java.io.Serializable;
import java.util.function.Supplier;

/** Names the source or sink that failed, and holds its retry policy. */
public record FailureContext(String key, FileLine place, RetrySettings retry)
    implements Serializable {
  public static FailureContext of(ReadSpec read) {
    return new FailureContext(read.key().toString(), read.place(), read.retry());
  }

  public static FailureContext of(WriteSpec write) {
    return new FailureContext(write.key().toString(), write.place(), write.retry());
  }

  /**
   * Runs the work, and attributes a failure to this source or sink. If contexts are nested, the
   * innermost context gets the failure.
   */
  public <T> T get(Supplier<T> work) {
    try {
      return work.get();
    } catch (TidemarkException e) {
      throw new Failure(this, e);
    }
  }

  public void run(Runnable work) {
    try {
      work.run();
    } catch (TidemarkException e) {
      throw new Failure(this, e);
    }
  }

  /** A failure, together with the source or sink that caused it. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final FailureContext failureContext;
    private final Problem problem;

    private Failure(FailureContext failureContext, TidemarkException cause) {
      super(cause.getMessage(), cause);
      this.failureContext = failureContext;
      problem =
          cause.problem().code().exitCode() == 1
              ? cause.problem().orAt(failureContext.place())
              : cause.problem();
    }

    public FailureContext failureContext() {
      return failureContext;
    }

    public Problem problem() {
      return problem;
    }
  }
}
