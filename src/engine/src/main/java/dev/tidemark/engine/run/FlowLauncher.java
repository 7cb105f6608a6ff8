package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.log.ChangeLogCoordinator;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.state.EntityState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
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
  private final JobFactory jobs;
  private final ChangeLogCoordinator logs;

  /** Null unless this launcher runs one flow, while earlier flows may still be running. */
  private final JobTurns.@Nullable Turn turn;

  public FlowLauncher(
      ProjectSpec project, Backends backends, ProgressListener listener, JobExecutor executor) {
    this(
        project,
        backends,
        listener,
        executor,
        new JobFactory(project, backends, listener, executor),
        null);
  }

  private FlowLauncher(
      ProjectSpec project,
      Backends backends,
      ProgressListener listener,
      JobExecutor executor,
      JobFactory jobs,
      JobTurns.@Nullable Turn turn) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.executor = executor;
    this.jobs = jobs;
    this.turn = turn;
    logs = jobs.logs();
  }

  /** A launcher for one flow of this run, whose jobs wait for their turn. */
  FlowLauncher inTurn(JobTurns.Turn own, ProgressListener ownListener) {
    return new FlowLauncher(project, backends, ownListener, own, jobs, own);
  }

  ProjectSpec project() {
    return project;
  }

  Backends backends() {
    return backends;
  }

  ProgressListener listener() {
    return listener;
  }

  JobExecutor executor() {
    return executor;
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
            .flatMap(flow -> Stream.ofNullable(jobs.scratch(flow).bucket()))
            .map(ScratchFolder.Bucket::connection)
            .toList();
    jobs.preflight().ifPresent(preflight -> preflight.require(flows, scratch));
  }

  /** Loads one flow. A failure is part of the result, so that the next flow can run. */
  public FlowOutcome run(Flow declared, RunOptions options) {
    return run(declared, options, sofar -> {});
  }

  /** The same, for a caller that follows a backfill from commit to commit. */
  public FlowOutcome run(Flow declared, RunOptions options, Consumer<FlowOutcome> progress) {
    Flow flow = declared;
    FlowOutcomeBuilder outcome = new FlowOutcomeBuilder(flow, Instant.now());
    JobFailure failure;
    try {
      EntityLeases leases = new EntityLeases(backends, flow.keys(), "run " + project.run().id());
      try (leases) {
        List<EntityState> states = backends.states(flow.keys());
        outcome.start(FlowOutcomeBuilder.watermarks(states));
        if (states.stream().anyMatch(state -> state.committed().position() == null)) {
          executor.expectJob();
        }
        if (states.stream().anyMatch(state -> state.intent() != null)) {
          recover(flow);
        }
        flow = resolveModes(flow, options);
        failure = load(flow, options, outcome, progress);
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

  private void recover(Flow flow) {
    if (turn != null) {
      turn.requireFirst();
    }
    committer().recover(flow.keys());
  }

  private Flow resolveModes(Flow declared, RunOptions options) {
    Flow flow = new AutoModeResolver(backends, listener).resolve(declared);
    if (options.reload() != null) {
      requireOneCursor(List.of(flow));
    }
    return flow;
  }

  private @Nullable JobFailure load(
      Flow flow, RunOptions options, FlowOutcomeBuilder outcome, Consumer<FlowOutcome> progress) {
    try (MountProbeFiles probes =
        MountProbeFiles.of(jobs.foldersWritten(flow), flow, project.run())) {
      probes.removeOfOtherRuns();
      probes.create();
      StagingCleaner cleaner = new StagingCleaner(backends, listener, flow, jobs.scratch(flow));
      cleaner.removeStaging();
      logs.startFlow(flow);
      JobLoop loop = new JobLoop(jobs, executor, committer(), cleaner, options, outcome);
      JobFailure failure =
          loop.run(
              jobs.environment(flow, probes.files()),
              () -> progress.accept(outcome.result(flow, null, List.of())));
      if (failure == null || outcome.slices() > 0) {
        logs.markForAcknowledgement(flow);
      }
      if (!loop.jobMayBeRunning()) {
        cleaner.cleanUp(failure, outcome.slices());
      }
      return failure == null ? null : logs.explain(flow, failure);
    }
  }

  /**
   * Makes one job of all the flows, even if nothing is new, and does not wait for it.
   *
   * @param submit gives the job to the runner
   * @return the result of {@code submit}
   */
  public <T> T detach(
      List<Flow> declared, RunOptions options, boolean failsFast, Function<DetachedRun, T> submit) {
    List<Flow> flows = declared.stream().map(flow -> resolveModes(flow, options)).toList();
    return new DetachedLauncher(project.run(), jobs, committer(), options, failsFast)
        .launch(flows, submit);
  }

  /** Plans the next job for display. Empty if an interrupted commit must be finished first. */
  public Optional<JobPlan> plan(Flow declared, int slices) {
    return jobs.explainNext(new AutoModeResolver(backends, listener).resolve(declared), slices);
  }

  private Committer committer() {
    return new Committer(backends, listener, project.writes());
  }
}
