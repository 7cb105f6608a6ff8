package dev.tidemark.api;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.StateStorePool;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.FlowLauncher;
import dev.tidemark.engine.run.FlowOutcome;
import dev.tidemark.engine.run.FlowQueue;
import dev.tidemark.engine.run.RunHistoryRecorder;
import dev.tidemark.engine.run.RunOptions;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.project.mirror.MirrorFailure;
import dev.tidemark.project.unattended.RunSeries;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Runs the chosen flows in their order. It passes progress on, and each warning only once. */
final class RunLoop implements ProgressListener {
  private final LoadedProject project;
  private final RunRequest request;
  private final RunOptions options;
  private final RunListener listener;
  private final RunSeries series;
  private final Set<Problem> warnings = new LinkedHashSet<>();
  private final List<FlowResult> results = new ArrayList<>();
  private final long start = System.nanoTime();
  private boolean hasFailed;

  RunLoop(
      LoadedProject project,
      RunRequest request,
      RunOptions options,
      RunListener listener,
      RunSeries series) {
    this.series = series;
    this.project = project;
    this.request = request;
    this.options = options;
    this.listener = listener;
  }

  RunResult run(RunnerAdapter runner, UnaryOperator<Backends> wrapBackends) {
    PipelineIndex.Selection selection = request.select(project);
    List<Flow> flows = selection.flows();
    try (RunnerAdapter.Session session =
        project.open(runner, request.beamOptions(), request.isDetached())) {
      new FlowLauncher(project.spec(), project.backends(), this, session).checkCluster(flows);
      try (StateStorePool pool = new StateStorePool(project.backendsFor(session))) {
        return run(session, selection, wrapBackends.apply(pool));
      }
    }
  }

  private RunResult run(
      RunnerAdapter.Session session, PipelineIndex.Selection selection, Backends backends) {
    FlowLauncher launcher = new FlowLauncher(project.spec(), backends, this, session);
    boolean detaches = session.cluster().filter(cluster -> !cluster.attached()).isPresent();
    return WaitNotices.sendTo(
        this::warn,
        () ->
            detaches && !selection.flows().isEmpty()
                ? detach(launcher, selection, session)
                : load(launcher, selection, backends));
  }

  private RunResult detach(
      FlowLauncher launcher, PipelineIndex.Selection selection, RunnerAdapter.Session session) {
    if (series.repeats()) {
      throw TidemarkException.usage(
          "--every needs a launcher that stays up, and this run is detached",
          "submit it in a way that waits, or drop --every");
    }
    if (project.settings().webhook() != null) {
      warn(
          new Problem(
              ErrorCode.NOT_NOTIFIED,
              "a detached run does not call the webhook",
              "watch the job in the runner's console"));
    }
    List<Flow> flows = selection.flows();
    List<Problem> obstacles =
        Stream.concat(
                selection.failures().stream().map(MirrorFailure::problem),
                flows.stream().flatMap(flow -> project.index().obstacleOf(flow).stream()))
            .distinct()
            .toList();
    if (!obstacles.isEmpty()) {
      throw new TidemarkException(obstacles);
    }
    project.warnings().forEach(this::warn);
    Optional<String> jobId;
    try {
      jobId = launcher.detach(flows, options, request.failsFast(), session::submit);
    } catch (FailureContext.Failure | ClusterJobException e) {
      throw new TidemarkException(JobFailure.of(e).problem()).because(e);
    }
    listener.jobDetached(
        project.spec().run().id(),
        jobId,
        flows.stream().flatMap(flow -> flow.keys().stream()).toList());
    return result();
  }

  private RunResult load(
      FlowLauncher launcher, PipelineIndex.Selection selection, Backends backends) {
    List<String> keys =
        Stream.concat(
                selection.flows().stream().flatMap(flow -> flow.keys().stream()),
                selection.failures().stream().map(MirrorFailure::key))
            .toList();
    RunHistoryRecorder history = series.begin(project, backends, keys, this);
    List<Flow> flows =
        selection.flows().stream().filter(flow -> series.isDue(flow.mainKey())).toList();
    listener.runStarted(
        project.spec().run().id(),
        selection.flows().stream().flatMap(flow -> flow.pipelines().stream()).distinct().toList());
    project.warnings().forEach(this::warn);
    launcher.expect(flows);
    history.begin();
    for (MirrorFailure failure : selection.failures()) {
      if (series.isDue(failure.key())) {
        finish(FlowResults.of(failure));
        hasFailed = true;
        history.addFailure(failure.key(), failure.problem());
      }
    }
    List<Flow> usable =
        flows.stream().filter(flow -> project.index().obstacleOf(flow).isEmpty()).toList();
    // With --fail-fast, no flow may begin before the flow ahead of it has succeeded.
    try (FlowQueue queue = new FlowQueue(launcher, usable, options, !request.failsFast())) {
      flows.forEach(flow -> load(flow, queue, history));
    }
    launcher.finish();
    int exitCode = result().exitCode();
    history.save(exitCode);
    series.end(project, backends, history.record(exitCode), request.choosesAll(), this::warn);
    return result();
  }

  private void load(Flow flow, FlowQueue queue, RunHistoryRecorder history) {
    Optional<FlowOutcome> ended =
        project.index().obstacleOf(flow).map(problem -> FlowOutcome.refused(flow, problem));
    if (series.isStopping() || (hasFailed && (request.failsFast() || isCancelled()))) {
      ended = ended.isPresent() ? Optional.empty() : queue.skipNext();
      if (ended.isEmpty()) {
        finish(FlowResults.skipped(flow));
        return;
      }
    }
    listener.flowStarted(
        flow.inputs().stream().map(input -> input.key().toString()).toList(),
        flow.outputs().stream().map(FlowOutput::key).toList());
    FlowOutcome outcome = ended.orElseGet(() -> queue.runNext(history::showProgress));
    finish(FlowResults.of(outcome, true));
    hasFailed |= !outcome.errors().isEmpty();
    history.add(outcome);
  }

  private void finish(FlowResult result) {
    results.add(result);
    listener.flowFinished(result);
  }

  private synchronized RunResult result() {
    return new RunResult(
        project.spec().run().id(),
        List.copyOf(results),
        List.copyOf(warnings),
        Duration.ofNanos(System.nanoTime() - start));
  }

  @Override
  public synchronized void warn(Problem warning) {
    if (!project.settings().silenced().contains(warning.code())
        && warnings.add(warning)
        && series.isNews(warning)) {
      listener.warn(warning);
    }
  }

  @Override
  public void rowsExpected(String entity, long rows) {
    listener.rowsExpected(entity, rows);
  }

  @Override
  public void rowsRead(String entity, long rows) {
    listener.rowsRead(entity, rows);
  }

  @Override
  public void splitsRead(String worker, int splits) {
    listener.splitsRead(worker, splits);
  }

  @Override
  public void changesRead(String connection, long changes) {
    listener.changesRead(connection, changes);
  }

  @Override
  public void publishing(String sink) {
    listener.publishing(sink);
  }

  @Override
  public boolean isCancelled() {
    return listener.isCancelled();
  }
}
