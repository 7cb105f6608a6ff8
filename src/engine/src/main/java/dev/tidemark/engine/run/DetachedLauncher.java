package dev.tidemark.engine.run;

import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.RunIdentity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Turns the flows of a run into a {@link DetachedRun}. */
record DetachedLauncher(
    RunIdentity run, JobFactory jobs, Committer committer, RunOptions options, boolean failsFast) {
  <T> T launch(List<Flow> flows, Function<DetachedRun, T> submit) {
    ProblemCollector problems = new ProblemCollector();
    flows.forEach(flow -> problems.check(() -> requireDetachable(flow)));
    problems.throwIfAny();
    jobs.logs().expect(flows);
    List<DetachedFlow> detached = new ArrayList<>();
    for (Flow flow : flows) {
      MountProbeFiles probes = MountProbeFiles.of(jobs.foldersWritten(flow), flow, run);
      List<Job> waves = waves(flow, jobs.environment(flow, probes.files()));
      detached.add(
          new DetachedFlow(detached.size(), flows.size(), waves, options, failsFast, probes));
    }
    detached.forEach(flow -> flow.probes().create());
    T result = submit.apply(new DetachedRun(run, detached));
    jobs.logs().acknowledge();
    return result;
  }

  private void requireDetachable(Flow flow) {
    String name = String.join(", ", flow.keys());
    if (!flow.logs().isEmpty() && options.slices() > options.parallel()) {
      throw TidemarkException.usage(
          name
              + " cannot be detached with --until-caught-up or --max-runs, because only a launcher"
              + " can read more of a change log",
          "drop those flags: the job then loads the snapshot, or the changes that are in the log"
              + " now");
    }
    if (flow.inputs().size() > 1
        && flow.isWindowed()
        && options.slices() > DetachedFlow.MAX_WAVES) {
      throw TidemarkException.usage(
          name
              + " cannot be detached for so many slices, because a flow with several sources"
              + " commits one slice in each wave",
          "add --max-runs " + DetachedFlow.MAX_WAVES + ", or run it with a launcher that waits");
    }
  }

  private List<Job> waves(Flow flow, WorkerEnvironment environment) {
    if (!flow.logs().isEmpty()) {
      return List.of(spooled(flow, environment));
    }
    // The workers know only this flow's sinks, so they could not finish a commit to any other sink.
    if (committer.hasCommitBeyond(flow)) {
      EntityLeases leases = leases(flow);
      try (leases) {
        committer.recover(flow.keys());
      }
    }
    int perWave = JobFactory.slicesFor(flow, options.parallel());
    int count =
        flow.isWindowed()
            ? Math.min(DetachedFlow.MAX_WAVES, (options.slices() - 1) / perWave + 1)
            : 1;
    int slices = Math.min(perWave, options.slices());
    Flow first = options.reload() == null ? flow : flow.incrementsOnly();
    List<Job> waves = new ArrayList<>();
    waves.add(jobs.prepareJob(first, environment, slices, options.fullRefresh(), options.reload()));
    while (waves.size() < count) {
      waves.add(jobs.continuing(flow.incrementsOnly(), environment, List.of(), slices));
    }
    return waves;
  }

  /** Only the launcher reads a log, so this job holds the changes that follow the present state. */
  private Job spooled(Flow flow, WorkerEnvironment environment) {
    EntityLeases leases = leases(flow);
    try (leases) {
      committer.recover(flow.keys());
      jobs.logs().startFlow(flow);
      int slices = options.isCapped() ? options.slices() : FlowLauncher.MAX_PARALLEL_SLICES;
      Job job = jobs.prepareJob(flow, environment, slices, options.fullRefresh(), options.reload());
      jobs.logs().markForAcknowledgement(flow);
      return job;
    }
  }

  private EntityLeases leases(Flow flow) {
    return new EntityLeases(committer.backends(), flow.keys(), "run " + run.id());
  }
}
