package dev.tidemark.pipelines.transform;

import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;

/** Makes the exception with which a worker fails a job whose load has failed for good. */
public interface FatalError extends Serializable {
  FatalError PLAIN = error -> error;

  /** Wraps the error, if the runner has a way to be told that a restart would not help. */
  RuntimeException of(TidemarkException error);
}
