package dev.tidemark.pipelines.runner;

import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.JobSteps;
import dev.tidemark.pipelines.transform.JobHandle;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.pipelines.transform.SmallJobsPipeline;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * The runner for one machine.
 *
 * @param strict whether it checks each element as a distributed runner would need it, which is slow
 */
public record DirectRunnerAdapter(boolean strict) implements RunnerAdapter {
  /**
   * Beam keeps the options of each id until the process ends, so with an id for each job, a process
   * that stays up would keep growing. Beam's own ids are never negative.
   */
  private static final long OPTIONS_ID = -1;

  private static final AtomicBoolean IS_WARM = new AtomicBoolean();

  @Override
  public String name() {
    return "direct";
  }

  @Override
  public void warmUp() {
    if (!IS_WARM.getAndSet(true)) {
      startBeam();
    }
  }

  /** Beam checks the interfaces of all its options once, and generates a class for each step. */
  private static void startBeam() {
    JobPipeline.warmUp();
    PipelineOptionsFactory.create();
  }

  @Override
  public Session open(List<String> arguments, int threads) {
    Threads executor =
        new Threads(
            new BeamArguments(arguments).refusing("runner", "blockOnRun", "jobName"),
            threads,
            strict);
    // A run with nothing to do never loads Beam, unless there are options to check.
    if (!arguments.isEmpty()) {
      executor.options();
    }
    return executor;
  }

  private record Threads(BeamArguments arguments, int workers, boolean strict) implements Session {
    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.empty();
    }

    @Override
    public boolean overlapsJobs() {
      return true;
    }

    @Override
    public void expectJob() {
      if (!IS_WARM.getAndSet(true)) {
        Thread thread = new Thread(DirectRunnerAdapter::startBeam, "tidemark-preload-beam");
        thread.setDaemon(true);
        thread.start();
      }
    }

    @Override
    public void executeTogether(List<JobSteps> jobs) {
      List<JobHandle> handles = jobs.stream().map(JobHandle::onThreads).toList();
      try {
        start(SmallJobsPipeline.of(handles, options(1))).waitUntilFinish();
      } finally {
        handles.forEach(JobHandle::close);
      }
    }

    @Override
    public Optional<String> tempLocation() {
      return arguments.tempLocation();
    }

    @Override
    public PipelineOptions options() {
      return options(workers);
    }

    @Override
    public PipelineOptions options(int splits) {
      DirectOptions options = arguments.parse(DirectOptions.class);
      options.setRunner(DirectRunner.class);
      options.setOptionsId(OPTIONS_ID);
      if (!arguments.has("enforceImmutability")) {
        options.setEnforceImmutability(strict);
      }
      if (!arguments.has("enforceEncodability")) {
        options.setEnforceEncodability(strict);
      }

      if (!arguments.has("targetParallelism")) {
        options.setTargetParallelism(Math.max(1, Math.min(workers, splits)));
      }
      return options;
    }

    @Override
    public PipelineResult start(Pipeline pipeline) {
      DirectOptions options = pipeline.getOptions().as(DirectOptions.class);
      options.setBlockOnRun(false);
      PipelineResult running = pipeline.run();
      IdleThreadThrottle.start(running, options.getTargetParallelism());
      return running;
    }
  }
}
