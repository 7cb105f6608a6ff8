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
import dev.tidemark.engine.query.DataCheck;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs or plans the flows of a project. For each flow it takes the leases, recovers any open
 * commit, and then submits one job after another.
 */
public final class FlowLauncher {
  /** Each slice of a job needs at least one split, and a load has a limited number of splits. */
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
    List<FlowInput> inputs = flows.stream().flatMap(flow -> flow.inputs().stream()).toList();
    List<FlowInput> increments = inputs.stream().filter(FlowInput::isIncremental).toList();
    boolean isUndecided = inputs.stream().anyMatch(input -> input.read().sync().isAuto());
    if (flows.size() != 1
        || (!isUndecided && (increments.size() != 1 || increments.get(0).followsLog()))) {
      throw TidemarkException.usage(
          "--from and --to apply to one cursor",
          "name one pipeline, which reads one entity incrementally");
    }
  }

  /** Registers the flows that will run, so that each change log is read once for all of them. */
  public void expect(List<Flow> flows) {
    logs.expect(flows);
  }

  /** Ends the run: acknowledges the committed log positions, and removes spool files. */
  public void finish() {
    logs.acknowledge();
    logs.discard();
  }

  /** Refuses flows that remote workers could not run. Call this before submitting any flow. */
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
  public FlowOutcome run(Flow declared, RunOptions options) {
    Flow flow = declared;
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
        failure == null && outcome.isCaughtUp()
            ? new FreshnessChecker(backends, listener).check(flow)
            : List.of();
    return outcome.result(flow, failure, DataCheck.errorsAmong(stale, listener));
  }

  private Flow resolveModes(Flow declared, RunOptions options) {
    Flow flow = new AutoModeResolver(backends, listener).resolve(declared);
    if (options.reload() != null) {
      requireOneCursor(List.of(flow));
    }
    return flow;
  }

  private @Nullable JobFailure load(Flow flow, RunOptions options, FlowOutcomeBuilder outcome) {
    try (MountProbeFiles probes = new MountProbeFiles(foldersWritten(flow), flow, project.run())) {
      removeStaging(flow);
      logs.startFlow(flow);
      JobSupervisor supervisor = new JobSupervisor(executor, listener, committer());
      WorkerEnvironment environment = environment(flow, probes.files());
      JobFailure failure = runJobs(supervisor, flow, options, environment, outcome);
      if (failure == null || outcome.slices() > 0) {
        logs.markForAcknowledgement(flow);
      }
      if (!supervisor.jobMayBeRunning()) {
        cleanUp(flow, failure, outcome);
      }
      return failure == null ? null : logs.explain(flow, failure);
    }
  }

  /** Gives a flow's next job to a runner that stores it as a template, even if nothing is new. */
  public void submit(Flow declared, RunOptions options) {
    EntityLeases leases = new EntityLeases(backends, declared.keys(), "run " + project.run().id());
    try (leases) {
      // An earlier job may still be running without a lease, so its staged rows are not removed.
      committer().recover(declared.keys());
      Flow flow = resolveModes(declared, options);
      logs.startFlow(flow);
      int slices = Math.min(options.parallel(), options.slices());
      WorkerEnvironment environment = environment(flow, List.of());
      Job job = prepareJob(flow, environment, slices, options.fullRefresh(), options.reload());
      executor.execute(new JobSteps(job, listener, true), job.workers());
      logs.markForAcknowledgement(flow);
    }
    logs.acknowledge();
  }

  /** Plans the next job for display. Empty if an interrupted commit must be finished first. */
  public Optional<JobPlan> plan(Flow declared, int slices) {
    Flow flow = new AutoModeResolver(backends, listener).resolve(declared);
    List<EntityState> states = backends.states(flow.keys());
    JobRequest request =
        new JobRequest(slicesFor(flow, slices), false, null, imported(flow, states), Map.of());
    return explain(newJob(flow, environment(flow, List.of()), states, request));
  }

  private Optional<JobPlan> explain(Job job) {
    return job.states()
        .filter(states -> states.stream().allMatch(state -> state.intent() == null))
        .map(states -> new JobPlanner(job, listener, states).explain());
  }

  /** Runs jobs until the flow is caught up, the requested slices are loaded, or a job fails. */
  private @Nullable JobFailure runJobs(
      JobSupervisor supervisor,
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
      boolean drainsLog = !options.isCapped() && outcome.hasBacklog(flow);
      Flow remaining = isFirst && options.reload() == null ? flow : flow.incrementsOnly();
      int slices = drainsLog ? parallel : Math.min(parallel, options.slices() - outcome.slices());
      boolean fullRefresh = options.fullRefresh() && isFirst;
      Job job = prepareJob(remaining, environment, slices, fullRefresh, options.reload());
      JobReport report = supervisor.run(job, isFirst).orElse(null);
      if (report == null) {
        removeStaging(flow);
        continue;
      }
      report.warnings().forEach(listener::warn);
      outcome.add(report, backends);
      // A partly published full refresh is not retried, because some sinks would get rows twice.
      if (report.refusedTogether() && (report.writes().isEmpty() || !fullRefresh)) {
        // One bad row fails all slices of a commit. One slice per job saves the slices before it.
        parallel = 1;
        removeStaging(flow);
      } else if (report.failure() != null
          || report.slices() == 0
          || outcome.isCaughtUp()
          || (outcome.slices() >= options.slices() && !(drainsLog && outcome.hasBacklog(flow)))) {
        return report.failure();
      } else {
        removeScratch(flow);
      }
    }
  }

  /** Creates a job, spools its changes, and creates the replication slots for its snapshots. */
  private Job prepareJob(
      Flow flow,
      WorkerEnvironment environment,
      int slices,
      boolean fullRefresh,
      JobRequest.@Nullable Range reload) {
    List<EntityState> states = backends.states(flow.keys());
    int most = slicesFor(flow, slices);
    JobRequest request =
        fullRefresh
            ? new JobRequest(most, true, reload, Map.of(), Map.of())
            : new JobRequest(
                most, false, reload, imported(flow, states), logs.backlogs(flow, states));
    Job job = newJob(flow, environment, states, request);
    logs.prepareSnapshots(flow, request.backlogs(), () -> explain(job));
    return job;
  }

  /** Only a flow with one source can read several slices in one job. */
  private static int slicesFor(Flow flow, int wanted) {
    return flow.inputs().size() == 1 ? wanted : 1;
  }

  private Map<String, JobRequest.ImportedWatermark> imported(Flow flow, List<EntityState> states) {
    return PzStateImporter.watermarks(project.directory(), flow, states);
  }

  private Job newJob(
      Flow flow, WorkerEnvironment environment, List<EntityState> states, JobRequest request) {
    List<Long> versions = states.stream().map(EntityState::version).toList();
    Job job = new Job(project.run(), commits + 1, flow, request, backends, environment, versions);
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
    String folder = base + "/" + Identifiers.digest(project.name() + "\n" + name);
    return ScratchFolder.at(folder, project.connections(), backends);
  }

  private Optional<ClusterPreflight> preflight() {
    return executor
        .cluster()
        .map(cluster -> new ClusterPreflight(cluster, project.state(), backends));
  }

  private Committer committer() {
    return new Committer(backends, listener, project.writes());
  }

  /** Removes what failed attempts left. Skipped if another run may own the staged rows. */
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
      // The next run cleans up too. This failure must not hide the result of the run.
      System.getLogger(FlowLauncher.class.getName())
          .log(System.Logger.Level.INFO, "removing staged rows failed", e);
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
