package dev.tidemark.pipelines.runner;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.engine.run.JobSteps;
import dev.tidemark.pipelines.transform.JobHandle;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;

/** Adapts a Beam runner. Each module under {@code runners/} has one, on its own classpath. */
public interface RunnerAdapter {
  /** The value of {@code --runner} that selects this runner. */
  String name();

  /**
   * Checks the Beam options that followed {@code --}, and any cluster that they name.
   *
   * @param threads how many splits to run at once, unless a Beam option sets that
   * @throws IllegalArgumentException if Beam refuses an option
   */
  Session open(List<String> arguments, int threads);

  /** A runner that is configured for one run. */
  interface Session extends JobExecutor, AutoCloseable {
    /** New options for one job. */
    PipelineOptions options();

    /** New options for a job that is expected to have this many splits. */
    default PipelineOptions options(int splits) {
      return options();
    }

    /**
     * Starts a pipeline that was created with {@link #options}. May block until it has ended.
     *
     * @throws ClusterJobException if the job did not succeed, and the runner knows its status
     */
    default PipelineResult start(Pipeline pipeline) {
      return pipeline.run();
    }

    @Override
    default void execute(JobSteps steps, int splits) {
      Job job = steps.job();
      PipelineResult.State end;
      try (JobHandle handle =
          cluster().isEmpty() ? JobHandle.inProcess(steps) : new JobHandle(job)) {
        Pipeline pipeline = JobPipeline.of(handle, options(splits));
        if (!job.environment().attached()) {
          pipeline.run();
          return;
        }
        end = start(pipeline).waitUntilFinish();
      }
      String name = "the job " + job.id();
      if (end == null || !end.isTerminal()) {
        throw ClusterJobException.lostContact(name, "the runner did not say how it ended", null);
      } else if (end == PipelineResult.State.CANCELLED) {
        throw new TidemarkException(Problem.CANCELLED);
      } else if (end != PipelineResult.State.DONE) {
        throw ClusterJobException.ended(
            ClusterJobException.Status.FINAL, name, "its state is " + end, null);
      }
    }

    @Override
    default void close() {}
  }
}
