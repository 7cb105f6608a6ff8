package dev.tidemark.engine.backend;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A failure that is passed on as a value, so that later steps can still commit the earlier slices.
 *
 * @param blamed the key of the source or sink that caused the failure, if that is known
 */
public record JobFailure(Problem problem, @Nullable String blamed) implements Serializable {
  public static final JobFailure CANCELLED = new JobFailure(Problem.CANCELLED, null);

  public static JobFailure of(Throwable thrown) {
    System.getLogger(JobFailure.class.getName())
        .log(System.Logger.Level.INFO, "a step failed", thrown);
    return thrown instanceof FailureContext.Failure failure
        ? new JobFailure(failure.problem(), failure.failureContext().key())
        : new JobFailure(TidemarkException.explain(thrown), null);
  }
}
