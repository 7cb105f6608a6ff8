package dev.tidemark.pipelines.run;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;

/** A Beam runner. Each module under {@code runners/} has one, on a classpath of its own. */
public interface RunnerAdapter {
  /** The value of {@code --runner} that selects it. */
  String name();

  /**
   * Checks the Beam options that followed {@code --}, and any cluster that they name.
   *
   * @param threads how many splits to run at once, unless an option says
   * @throws IllegalArgumentException if Beam refuses an option
   */
  Session open(List<String> arguments, int threads);

  /** A runner as one run has set it up. */
  interface Session extends AutoCloseable {
    int workers();

    /** Nothing if the workers are threads of this process. */
    Optional<ClusterInfo> cluster();

    /** The {@code --tempLocation}, if one was given. */
    default Optional<String> tempLocation() {
      return cluster().map(ClusterInfo::tempLocation);
    }

    /** New options for one job. */
    PipelineOptions options();

    /** The same for a job that is expected to have so many splits. */
    default PipelineOptions options(int splits) {
      return options();
    }

    /** How long workers usually need before they begin a job. A longer wait gets a warning. */
    default Duration startupTime() {
      return Duration.ofMinutes(1);
    }

    /**
     * Starts a pipeline that was made with its options. It may block until the pipeline has ended.
     *
     * @throws ClusterJobException if it did not succeed, and the runner knows what became of it
     */
    default PipelineResult start(Pipeline pipeline) {
      return pipeline.run();
    }

    @Override
    default void close() {}
  }
}
