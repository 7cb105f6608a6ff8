package dev.tidemark.spi.progress;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;

/** Is told of a run's progress and warnings. Calls may come from any thread. */
public interface ProgressListener {
  default void warn(Problem warning) {}

  /** About this many more rows will be read. */
  default void rowsExpected(String entity, long rows) {}

  /** This many more rows were read. The number is negative when a failed attempt is taken back. */
  default void rowsRead(String entity, long rows) {}

  /** A worker has staged this many more splits. */
  default void splitsRead(String worker, int splits) {}

  /** This many changes have been read from a connection's log so far. */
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
