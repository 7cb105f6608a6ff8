package dev.tidemark.api;

import dev.tidemark.spi.progress.ProgressListener;
import java.util.List;
import java.util.Optional;

/** Hears of a run as it goes, and can stop it. Calls may come from any thread. */
public interface RunListener extends ProgressListener {
  default void runStarted(String runId, List<String> pipelines) {}

  /** A flow starts. Its sources and sinks are named as {@code connection.entity}. */
  default void flowStarted(List<String> sources, List<String> sinks) {}

  /** A flow has ended, or was skipped without being started. */
  default void flowFinished(FlowResult result) {}

  /**
   * Called in place of the other three if the run was handed to a cluster as one job.
   *
   * @param jobId the runner's id of the job; empty if it was only stored, as a Dataflow template is
   */
  default void jobDetached(String runId, Optional<String> jobId, List<String> entities) {}
}
