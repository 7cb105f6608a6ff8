package dev.tidemark.spi.progress;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;

/** Hears of a job as it goes. Calls come from any thread. */
public interface ProgressListener {
  default void warn(Problem warning) {}

  /** About this many more rows will be read. */
  default void rowsExpected(String entity, long rows) {}

  /** This many more rows were read; fewer than none when an attempt is thrown away. */
  default void rowsRead(String entity, long rows) {}

  /** A worker has staged this many more splits. */
  default void splitsRead(String worker, int splits) {}

  /** A pass over a connection's log has found this many changes so far. */
  default void changesRead(String connection, long changes) {}

  default void publishing(String sink) {}

  /** Whether the user has asked the run to stop. */
  default boolean isCancelled() {
    return false;
  }

  default void requireNotCancelled() {
    if (isCancelled()) {
      throw new TidemarkException(Problem.CANCELLED);
    }
  }
}
