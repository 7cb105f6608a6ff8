package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.log.ChangeLogCoordinator;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs and plans the flows of one workspace. */
public final class FlowLauncher {
  /** Each slice of a job needs a split of its own, and a load has room for only so many. */
  public static final int MAX_PARALLEL_SLICES = 1024;

  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final JobExecutor executor;
  private final ChangeLogCoordinator logs;
  private int commits;

  public FlowLauncher(
      ProjectSpec project, Backends backends, ProgressListener listener, JobExecutor executor) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.executor = executor;
    logs =
        new ChangeLogCoordinator(
            project,
            backends,
            listener,
            key -> scratch(key + "\nlog").sharedIf(executor.cluster().isPresent()));
  }

  /** Refuses flows that {@code --from} and {@code --to} cannot apply to. */
  public static void requireOneCursor(List<Flow> flows) {
    List<FlowInput> increments =
        flows.stream()
            .flatMap(flow -> flow.inputs().stream())
            .filter(FlowInput::isIncremental)
            .toList();
    boolean isUndecided =
        flows.stream()
            .flatMap(flow -> flow.inputs().stream())
            .anyMatch(input -> input.read().sync().isAuto());
    if (flows.size() != 1
        || (!isUndecided && (increments.size() != 1 || increments.get(0).followsLog()))) {
      throw new TidemarkException(
          ErrorCode.USAGE,
          "--from and --to apply to one cursor",
          "name one pipeline, which reads one entity incrementally");
    }
  }

  /** Notes the flows that will run, so that each change log is read once for all of them. */
  public void expect(List<Flow> flows) {
    logs.expect(flows);
  }

  /** Ends the run, and tells servers how much of their logs is loaded. */
  public void finish() {
    logs.acknowledge();
    logs.discard();
  }

  /** Refuses flows that need what only this machine can reach, before any is submitted. */
  public void checkCluster(List<Flow> flows) {
    List<ConnectionSpec> scratch =
        flows.stream()
            .filter(flow -> flow.needsWholeSlices() || !flow.logs().isEmpty())
            .flatMap(flow -> Stream.ofNullable(scratch(flow).bucket()))
            .map(ScratchFolder.Bucket::connection)
            .toList();
    preflight().ifPresent(preflight -> preflight.require(flows, scratch));
  }

  /** Loads one flow. A failure is part of the result, so that the next flow can run. */
  public FlowOutcome run(Flow written, RunOptions options) {
    Flow flow = written;
    FlowOutcomeBuilder outcome = new FlowOutcomeBuilder(flow);
    JobFailure failure;
    try {
      EntityLeases leases = new EntityLeases(backends, flow.keys(), "run " + project.run().id());
      try (leases) {
        outcome.start(backends);
        committer().recover(flow.keys());
        flow = resolveModes(flow, options);
        failure = load(flow, options, outcome);
      }
    } catch (RuntimeException e) {
      failure = JobFailure.of(e);
    }
    outcome.warnings().forEach(listener::warn);
    List<Problem> stale =
        new ArrayList<>(
            failure == null && outcome.isCaughtUp()
                ? new FreshnessChecker(backends, listener).check(flow)
                : List.of());
    stale.stream()
        .filter(problem -> problem.code() == ErrorCode.CHECK_WARNS)
        .forEach(listener::warn);
    stale.removeIf(problem -> problem.code() == ErrorCode.CHECK_WARNS);
    return outcome.result(flow, failure, stale);
  }

  private Flow resolveModes(Flow written, RunOptions options) {
    Flow flow = new AutoModeResolver(backends, listener).resolve(written);
    if (options.reload() != null) {
      requireOneCursor(List.of(flow));
    }
    return flow;
  }

  private @Nullable JobFailure load(Flow flow, RunOptions options, FlowOutcomeBuilder outcome) {
    try (MountProbeFiles probes = new MountProbeFiles(foldersWritten(flow), flow, project.run())) {
      removeStaging(flow);
      logs.startFlow(flow);
      JobSupervisor execution = new JobSupervisor(executor, listener, committer());
      JobFailure failure =
          runJobs(execution, flow, options, environment(flow, probes.files()), outcome);
      if (failure == null || outcome.slices() > 0) {
        logs.followed(flow);
      }
      if (!execution.jobMayBeRunning()) {
        cleanUp(flow, failure, outcome);
      }
      return failure == null ? null : logs.explain(flow, failure);
    }
  }

  /**
   * Hands a flow's next job to a runner that keeps it for later, whether or not anything is new.
   */
  public void submit(Flow written, RunOptions options) {
    EntityLeases leases = new EntityLeases(backends, written.keys(), "run " + project.run().id());
    try (leases) {
      // An earlier job that is still running holds no lease, so its staging is left alone.
      committer().recover(written.keys());
      Flow flow = resolveModes(written, options);
      logs.startFlow(flow);
      Job job =
          job(
              flow,
              environment(flow, List.of()),
              Math.min(options.parallel(), options.slices()),
              options.fullRefresh(),
              options.reload());
      executor.execute(new JobSteps(job, listener, true), job.workers());
      logs.followed(flow);
    }
    logs.acknowledge();
  }

  /** What the next job would do. Nothing, if an interrupted commit must be finished first. */
  public Optional<JobPlan> plan(Flow written, int slices) {
    Flow flow = new AutoModeResolver(backends, listener).resolve(written);
    List<EntityState> states = backends.states(flow.keys());
    return explain(
        job(
            flow,
            environment(flow, List.of()),
            states,
            new JobRequest(
                flow.inputs().size() == 1 ? slices : 1,
                false,
                null,
                PzStateImporter.watermarks(project.directory(), flow, states),
                Map.of())));
  }

  private Optional<JobPlan> explain(Job job) {
    return job.states()
        .filter(states -> states.stream().allMatch(state -> state.intent() == null))
        .map(states -> new JobPlanner(job, listener, states).explain());
  }

  /** Runs jobs until the flow is caught up, the slices asked for are loaded, or one fails. */
  private @Nullable JobFailure runJobs(
      JobSupervisor execution,
      Flow flow,
      RunOptions options,
      WorkerEnvironment environment,
      FlowOutcomeBuilder outcome) {
    int parallel = options.parallel();
    while (true) {
      if (listener.isCancelled()) {
        return JobFailure.CANCELLED;
      }
      boolean isFirst = outcome.slices() == 0;
      boolean goesOn = !options.isCapped() && outcome.hasBacklog(flow);
      Job job =
          job(
              isFirst && options.reload() == null ? flow : flow.incrementsOnly(),
              environment,
              goesOn ? parallel : Math.min(parallel, options.slices() - outcome.slices()),
              options.fullRefresh() && isFirst,
              options.reload());
      JobReport report = execution.run(job, isFirst).orElse(null);
      if (report == null) {
        removeStaging(flow);
        continue;
      }
      report.warnings().forEach(listener::warn);
      outcome.add(report, backends);
      // Starting a full refresh over would give the sinks that did publish their rows yet again.
      if (report.refusedTogether() && (report.writes().isEmpty() || !job.request().fullRefresh())) {
        // One row spoils all the slices of a commit. Going one by one keeps those before it.
        parallel = 1;
        removeStaging(flow);
      } else if (report.failure() != null
          || report.slices() == 0
          || outcome.isCaughtUp()
          || (outcome.slices() >= options.slices() && !(goesOn && outcome.hasBacklog(flow)))) {
        return report.failure();
      } else {
        removeScratch(flow);
      }
    }
  }

  /** A job that is ready to run: its changes are spooled, and its snapshots have their slots. */
  private Job job(
      Flow flow,
      WorkerEnvironment environment,
      int slices,
      boolean fullRefresh,
      JobRequest.@Nullable Range reload) {
    List<EntityState> states = backends.states(flow.keys());
    Job job =
        job(
            flow,
            environment,
            states,
            new JobRequest(
                flow.inputs().size() == 1 ? slices : 1,
                fullRefresh,
                reload,
                fullRefresh
                    ? Map.of()
                    : PzStateImporter.watermarks(project.directory(), flow, states),
                fullRefresh ? Map.of() : logs.backlogs(flow, states)));
    logs.prepareSnapshots(flow, job.request().backlogs(), () -> explain(job));
    return job;
  }

  private Job job(
      Flow flow, WorkerEnvironment environment, List<EntityState> states, JobRequest request) {
    Job job =
        new Job(
            project.run(),
            commits + 1,
            flow,
            request,
            backends,
            environment,
            states.stream().map(EntityState::version).toList());
    commits += flow.outputs().size();
    return job;
  }

  private WorkerEnvironment environment(Flow flow, List<Path> probes) {
    Stream<Path> read = preflight().stream().flatMap(preflight -> preflight.foldersRead(flow));
    return new WorkerEnvironment(
        executor.workers(),
        executor.cluster().map(ClusterInfo::attached).orElse(true),
        scratch(flow),
        Stream.concat(probes.stream(), read).map(Path::toString).toList());
  }

  private List<Path> foldersWritten(Flow flow) {
    Stream<Path> scratch =
        Stream.of(scratch(flow))
            .filter(ScratchFolder::isPath)
            .map(folder -> requireNonNull(Path.of(folder.folder()).getParent()));
    return preflight()
        .map(
            preflight -> Stream.concat(preflight.foldersWritten(flow), scratch).distinct().toList())
        .orElse(List.of());
  }

  private ScratchFolder scratch(Flow flow) {
    return scratch(flow.mainKey());
  }

  private ScratchFolder scratch(String name) {
    String base =
        executor
            .tempLocation()
            .map(temp -> temp.replaceFirst("/+$", "") + "/tidemark")
            .orElse(project.directory().resolve(".tidemark/scratch").toString());
    return ScratchFolder.at(
        base + "/" + Identifiers.digest(project.name() + "\n" + name),
        project.connections(),
        backends);
  }

  private Optional<ClusterPreflight> preflight() {
    return executor
        .cluster()
        .map(cluster -> new ClusterPreflight(cluster, project.state(), backends));
  }

  private Committer committer() {
    return new Committer(backends, listener, project.writes());
  }

  /**
   * Removes what failed attempts left. A run that was overtaken would remove another run's staging.
   */
  private void cleanUp(Flow flow, @Nullable JobFailure failure, FlowOutcomeBuilder outcome) {
    ErrorCode code = failure == null ? null : failure.problem().code();
    if ((failure == null && outcome.slices() == 0)
        || code == ErrorCode.OVERTAKEN
        || code == ErrorCode.UNAVAILABLE) {
      return;
    }
    try (StateStore store = backends.state()) {
      if (flow.keys().stream().allMatch(key -> store.read(key).intent() == null)) {
        removeStaging(flow);
      }
    } catch (FailureContext.Failure | TidemarkException e) {
      // The next run sweeps too, and this one's own result is what the user needs to hear.
      System.getLogger(FlowLauncher.class.getName())
          .log(System.Logger.Level.INFO, "sweeping failed", e);
    }
  }

  private void removeStaging(Flow flow) {
    flow.outputs()
        .forEach(
            output -> Retries.withSink(backends, listener, output.write(), Sink::removeStaging));
    removeScratch(flow);
  }

  private void removeScratch(Flow flow) {
    if (flow.needsWholeSlices()) {
      Retries.run(listener, () -> scratch(flow).delete(name -> true));
    }
    try (StateStore store = backends.state()) {
      store.deleteNotes(flow.mainKey());
    }
  }
}
