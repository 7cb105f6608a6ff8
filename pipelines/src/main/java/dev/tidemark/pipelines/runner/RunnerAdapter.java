package dev.tidemark.pipelines.runner;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.DetachedRun;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.engine.run.JobSteps;
import dev.tidemark.pipelines.transform.DetachedPipeline;
import dev.tidemark.pipelines.transform.FatalError;
import dev.tidemark.pipelines.transform.JobHandle;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;

/** Adapts a Beam runner. Each module under {@code runners/} has one, on its own classpath. */
public interface RunnerAdapter {
  /** The value of {@code --runner} that selects this runner. */
  String name();

  /** Starts what the first job will need. It is called on a spare thread, and only saves time. */
  default void warmUp() {}

  /**
   * The {@code threads} that {@link #open} gets if the project does not set {@code engine.threads}.
   */
  default int defaultThreads() {
    return Runtime.getRuntime().availableProcessors();
  }

  /**
   * Checks the Beam options that followed {@code --}, and any cluster that they name.
   *
   * @param threads how many splits to run at once, unless a Beam option sets that
   * @throws IllegalArgumentException if Beam refuses an option
   */
  Session open(List<String> arguments, int threads);

  /**
   * Does the same for {@code --detach}. The run of the returned session goes on without this
   * process's user.
   */
  default Session openDetached(List<String> arguments, int threads) {
    throw TidemarkException.usage(
        "the "
            + name()
            + " runner cannot be detached, because its workers are threads of this process",
        "drop --detach, or use a cluster with --runner flink or --runner dataflow");
  }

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

    /**
     * Submits a pipeline and does not wait for it. Only a cluster that is not {@link
     * ClusterInfo#attached} is asked to.
     *
     * @param name the job's name, unless its user gives it one
     * @return the runner's id of the job, or empty if it was only stored as a template
     */
    default Optional<String> startDetached(Pipeline pipeline, String name) {
      throw new UnsupportedOperationException("this runner always waits for its jobs");
    }

    default FatalError fatalError() {
      return FatalError.PLAIN;
    }

    /** Builds the pipeline of a detached run, and gives it to {@link #startDetached}. */
    default Optional<String> submit(DetachedRun run) {
      return startDetached(
          DetachedPipeline.of(run, fatalError(), options()), DetachedPipeline.nameOf(run));
    }

    @Override
    default void execute(JobSteps steps, int splits) {
      Job job = steps.job();
      PipelineResult.State end;
      try (JobHandle handle =
          cluster().isEmpty() ? JobHandle.inProcess(steps) : new JobHandle(job)) {
        Pipeline pipeline =
            cluster().isEmpty()
                ? JobPipeline.of(handle, options(splits))
                : JobPipeline.onCluster(
                    handle, steps.planForWorkers().orElse(null), fatalError(), options(splits));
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
