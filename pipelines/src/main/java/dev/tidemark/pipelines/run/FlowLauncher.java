package dev.tidemark.pipelines.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.pipelines.commit.Committer;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.JobMonitor;
import dev.tidemark.pipelines.job.JobReport;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.job.WorkerEnvironment;
import dev.tidemark.pipelines.log.ChangeLogCoordinator;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.JobPlanner;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.pipelines.verify.FreshnessChecker;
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

  private final LoadedProject workspace;
  private final Backends backends;
  private final ProgressListener observer;
  private final RunnerAdapter.Session engine;
  private final ChangeLogCoordinator logs;
  private int commits;

  public FlowLauncher(
      LoadedProject workspace,
      Backends backends,
      ProgressListener observer,
      RunnerAdapter.Session engine) {
    this.workspace = workspace;
    this.backends = backends;
    this.observer = observer;
    this.engine = engine;
    logs = new ChangeLogCoordinator(workspace, backends, observer, key -> scratch(key + "\nlog"));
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
          null,
          "name one pipeline, which reads one entity incrementally");
    }
  }

  /** Notes the flows that will run, so that each change log is read once for all of them. */
  public void expect(List<Flow> flows) {
    logs.expect(flows);
  }

  /** Ends the run, and tells servers how much of their logs is loaded. */
  public void finish() {
    logs.release();
    logs.discard();
  }

  /** Refuses flows that need what only this machine can reach, before any is submitted. */
  public void requireReach(List<Flow> flows) {
    List<ConnectionSpec> scratch =
        flows.stream()
            .filter(flow -> flow.needsWholeSlices() || !flow.logs().isEmpty())
            .flatMap(flow -> Stream.ofNullable(scratch(flow).connection()))
            .toList();
    reach().ifPresent(reach -> reach.require(flows, scratch));
  }

  /** Loads one flow. A failure is part of the result, so that the next flow can run. */
  public FlowOutcome run(Flow written, RunOptions options) {
    Flow flow = written;
    FlowOutcomeBuilder tally = new FlowOutcomeBuilder(flow);
    JobFailure failure;
    try {
      EntityLeases leases = new EntityLeases(backends, flow.keys(), "run " + workspace.run().id());
      try (leases) {
        tally.start(backends);
        committer().recover(flow.keys());
        flow = settle(flow, options);
        failure = load(flow, options, tally);
      }
    } catch (RuntimeException e) {
      failure = JobFailure.of(e);
    }
    tally.warnings().forEach(observer::warn);
    List<Problem> stale =
        new ArrayList<>(
            failure == null && tally.isCaughtUp()
                ? new FreshnessChecker(backends, observer).check(flow)
                : List.of());
    stale.stream()
        .filter(problem -> problem.code() == ErrorCode.CHECK_WARNS)
        .forEach(observer::warn);
    stale.removeIf(problem -> problem.code() == ErrorCode.CHECK_WARNS);
    return tally.result(flow, failure, stale);
  }

  private Flow settle(Flow written, RunOptions options) {
    Flow flow = new AutoModeResolver(backends, observer).settle(written);
    if (options.reload() != null) {
      requireOneCursor(List.of(flow));
    }
    return flow;
  }

  private @Nullable JobFailure load(Flow flow, RunOptions options, FlowOutcomeBuilder tally) {
    try (MountProbeFiles proofs =
        new MountProbeFiles(foldersWritten(flow), flow, workspace.run())) {
      sweep(flow);
      logs.enter(flow);
      JobSupervisor execution = new JobSupervisor(engine, observer, committer());
      JobFailure failure = runJobs(execution, flow, options, site(flow, proofs.files()), tally);
      if (failure == null || tally.slices() > 0) {
        logs.followed(flow);
      }
      if (!execution.jobMayBeRunning()) {
        tidy(flow, failure, tally);
      }
      return failure == null ? null : logs.explain(flow, failure);
    }
  }

  /**
   * Hands a flow's next job to a runner that keeps it for later, whether or not anything is new.
   */
  public void submit(Flow written, RunOptions options) {
    EntityLeases leases = new EntityLeases(backends, written.keys(), "run " + workspace.run().id());
    try (leases) {
      // An earlier job that is still running holds no lease, so its staging is left alone.
      committer().recover(written.keys());
      Flow flow = settle(written, options);
      logs.enter(flow);
      Job job =
          job(
              flow,
              site(flow, List.of()),
              Math.min(options.parallel(), options.slices()),
              options.fullRefresh(),
              options.reload());
      JobPipeline.of(job, engine.options()).run();
      logs.followed(flow);
    }
    logs.release();
  }

  /** What the next job would do. Nothing, if an interrupted commit must be finished first. */
  public Optional<JobPlan> plan(Flow written, int slices) {
    Flow flow = new AutoModeResolver(backends, observer).settle(written);
    List<EntityState> states = states(flow);
    return explain(
        job(
            flow,
            site(flow, List.of()),
            states,
            new JobRequest(
                flow.inputs().size() == 1 ? slices : 1,
                false,
                null,
                PzStateImporter.watermarks(workspace.project().directory(), flow, states),
                Map.of())));
  }

  private Optional<JobPlan> explain(Job job) {
    JobMonitor monitor = JobMonitor.attach(job, observer);
    try (monitor) {
      return job.states()
          .filter(states -> states.stream().allMatch(state -> state.intent() == null))
          .map(states -> new JobPlanner(job, states).explain());
    }
  }

  /** Runs jobs until the flow is caught up, the slices asked for are loaded, or one fails. */
  private @Nullable JobFailure runJobs(
      JobSupervisor execution,
      Flow flow,
      RunOptions options,
      WorkerEnvironment site,
      FlowOutcomeBuilder tally) {
    int parallel = options.parallel();
    while (true) {
      if (observer.isCancelled()) {
        return JobFailure.CANCELLED;
      }
      boolean isFirst = tally.slices() == 0;
      boolean goesOn = !options.isCapped() && tally.hasBacklog(flow);
      Job job =
          job(
              isFirst && options.reload() == null ? flow : flow.incrementsOnly(),
              site,
              goesOn ? parallel : Math.min(parallel, options.slices() - tally.slices()),
              options.fullRefresh() && isFirst,
              options.reload());
      JobReport report = execution.run(job, isFirst).orElse(null);
      if (report == null) {
        sweep(flow);
        continue;
      }
      report.warnings().forEach(observer::warn);
      tally.add(report, backends);
      // Starting a full refresh over would give the sinks that did publish their rows yet again.
      if (report.refusedTogether() && (report.writes().isEmpty() || !job.request().fullRefresh())) {
        // One row spoils all the slices of a commit. Going one by one keeps those before it.
        parallel = 1;
        sweep(flow);
      } else if (report.failure() != null
          || report.slices() == 0
          || tally.isCaughtUp()
          || (tally.slices() >= options.slices() && !(goesOn && tally.hasBacklog(flow)))) {
        return report.failure();
      } else {
        sweepScratch(flow);
      }
    }
  }

  private List<EntityState> states(Flow flow) {
    try (StateStore store = backends.state()) {
      return flow.keys().stream().map(store::read).toList();
    }
  }

  /** A job that is ready to run: its changes are spooled, and its snapshots have their slots. */
  private Job job(
      Flow flow,
      WorkerEnvironment site,
      int slices,
      boolean fullRefresh,
      JobRequest.@Nullable Range reload) {
    List<EntityState> states = states(flow);
    Job job =
        job(
            flow,
            site,
            states,
            new JobRequest(
                flow.inputs().size() == 1 ? slices : 1,
                fullRefresh,
                reload,
                fullRefresh
                    ? Map.of()
                    : PzStateImporter.watermarks(workspace.project().directory(), flow, states),
                fullRefresh ? Map.of() : logs.backlogs(flow, states)));
    logs.prepareSnapshots(job, () -> explain(job));
    return job;
  }

  private Job job(Flow flow, WorkerEnvironment site, List<EntityState> states, JobRequest request) {
    Job job =
        new Job(
            workspace.run(),
            commits + 1,
            flow,
            request,
            backends,
            site,
            states.stream().map(EntityState::version).toList());
    commits += flow.outputs().size();
    return job;
  }

  private WorkerEnvironment site(Flow flow, List<Path> proofs) {
    Stream<Path> read = reach().stream().flatMap(reach -> reach.foldersRead(flow));
    return new WorkerEnvironment(
        engine.workers(),
        engine.cluster().map(ClusterInfo::attached).orElse(true),
        scratch(flow),
        Stream.concat(proofs.stream(), read).map(Path::toString).toList());
  }

  private List<Path> foldersWritten(Flow flow) {
    Stream<Path> scratch =
        Stream.of(scratch(flow))
            .filter(ScratchFolder::isPath)
            .map(folder -> requireNonNull(Path.of(folder.folder()).getParent()));
    return reach()
        .map(reach -> Stream.concat(reach.foldersWritten(flow), scratch).distinct().toList())
        .orElse(List.of());
  }

  private ScratchFolder scratch(Flow flow) {
    return scratch(flow.mainKey());
  }

  private ScratchFolder scratch(String name) {
    String base =
        engine
            .tempLocation()
            .map(temp -> temp.replaceFirst("/+$", "") + "/tidemark")
            .orElse(workspace.project().directory().resolve(".tidemark/scratch").toString());
    return ScratchFolder.at(
        base + "/" + Identifiers.digest(workspace.project().settings().name() + "\n" + name),
        workspace.project().connections());
  }

  private Optional<ClusterPreflight> reach() {
    return engine.cluster().map(cluster -> new ClusterPreflight(cluster, workspace.project()));
  }

  private Committer committer() {
    return new Committer(backends, observer, workspace.writes());
  }

  /**
   * Removes what failed attempts left. A run that was overtaken would remove another run's staging.
   */
  private void tidy(Flow flow, @Nullable JobFailure failure, FlowOutcomeBuilder tally) {
    ErrorCode code = failure == null ? null : failure.problem().code();
    if ((failure == null && tally.slices() == 0)
        || code == ErrorCode.OVERTAKEN
        || code == ErrorCode.UNAVAILABLE) {
      return;
    }
    try (StateStore store = backends.state()) {
      if (flow.keys().stream().allMatch(key -> store.read(key).intent() == null)) {
        sweep(flow);
      }
    } catch (FailureContext.Failure | TidemarkException e) {
      // The next run sweeps too, and this one's own result is what the user needs to hear.
      System.getLogger(FlowLauncher.class.getName())
          .log(System.Logger.Level.INFO, "sweeping failed", e);
    }
  }

  private void sweep(Flow flow) {
    flow.outputs()
        .forEach(output -> Retries.withSink(backends, observer, output.write(), Sink::sweep));
    sweepScratch(flow);
  }

  private void sweepScratch(Flow flow) {
    if (flow.needsWholeSlices()) {
      Retries.run(observer, () -> scratch(flow).sweep(name -> true));
    }
    try (StateStore store = backends.state()) {
      store.dropNotes(flow.mainKey());
    }
  }
}
