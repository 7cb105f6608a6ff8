package dev.tidemark.engine.run;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;

/** Writes warnings to a worker's log, for a detached job, which has no launcher to show them. */
final class WarningLogger implements ProgressListener {
  @Override
  public void warn(Problem warning) {
    System.getLogger(WarningLogger.class.getName())
        .log(System.Logger.Level.WARNING, warning.toString());
  }
}
