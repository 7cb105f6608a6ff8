package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNullElseGet;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.commit.JobCommitter;
import dev.tidemark.engine.commit.TaskRound;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.RemoteProgressPublisher;
import dev.tidemark.engine.plan.ExpectedCommit;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.engine.plan.SnapshotHolder;
import dev.tidemark.engine.read.ReadLanes;
import dev.tidemark.engine.read.SplitClaims;
import dev.tidemark.engine.read.SplitLoader;
import dev.tidemark.engine.read.SplitResults;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.read.WholeSliceRunner;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.Capability;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one job, in order, as one process runs them. Each Beam transform calls one step, and
 * every step is safe to repeat.
 *
 * <p>Workers that are threads of the launcher share the launcher's instance, so they reuse its plan
 * and hand their report back directly. A worker in another process has an instance of its own, and
 * reports through the state store.
 */
public final class JobSteps {
  private static final long SMALL_ROWS = 10_000;

  private final Job job;
  private final ProgressListener listener;
  private final boolean isInLauncher;
  private final @Nullable SnapshotHolder snapshots;
  private final @Nullable PendingCommit previous;
  private final SplitLoader loader;
  private final SplitClaims claims;
  private final JobCommitter committer;
  private final AtomicReference<JobReport> report = new AtomicReference<>();
  private final CompletableFuture<CommitProgress> intent = new CompletableFuture<>();
  private volatile @Nullable JobPlan earlyPlan;

  private JobSteps(
      Job job,
      ProgressListener listener,
      boolean isInLauncher,
      boolean sharesSnapshots,
      @Nullable PendingCommit previous) {
    this.job = job;
    this.listener = listener;
    this.isInLauncher = isInLauncher;
    this.previous = previous;
    snapshots = sharesSnapshots ? new SnapshotHolder(job.backends()) : null;
    loader = new SplitLoader(job, listener);
    claims = isInLauncher ? SplitClaims.inMemory() : SplitClaims.inState(job.statusStore());
    committer = new JobCommitter(job, listener);
  }

  /**
   * Creates the launcher's own steps.
   *
   * @param previous if not null, the job reads its slices now, and commits them after that commit
   */
  static JobSteps inLauncher(
      Job job,
      ProgressListener listener,
      boolean sharesSnapshots,
      @Nullable PendingCommit previous) {
    return new JobSteps(job, listener, true, sharesSnapshots, previous);
  }

  /** Creates the steps for a worker that runs outside the launcher's process. */
  public static JobSteps onRemoteWorker(Job job) {
    ProgressListener listener =
        job.environment().attached()
            ? new RemoteProgressPublisher(job.statusStore())
            : new WarningLogger();
    return new JobSteps(job, listener, false, false, null);
  }

  public Job job() {
    return job;
  }

  /** Whether the workers are threads of the launcher's process. */
  public boolean isInLauncher() {
    return isInLauncher;
  }

  /** Empty if the state has changed since the job was made. The launcher then finds out why. */
  public Optional<JobStart> readWatermark() {
    return (previous == null ? job.states() : Optional.of(previous.states()))
        .map(states -> new JobStart(states, job.request()));
  }

  /** Plans the job before it is started, to see whether it has work. {@link #plan} reuses this. */
  Optional<JobPlan> planEarly() {
    earlyPlan = readWatermark().map(this::newPlan).orElse(null);
    return Optional.ofNullable(earlyPlan);
  }

  /** Whether the launcher has planned the job, and found so few rows that one thread will do. */
  boolean isSmall() {
    JobPlan plan = earlyPlan;
    return plan != null
        && plan.splits().size() <= 1
        && !plan.sharesSnapshot()
        && plan.readPlans().stream().allMatch(read -> read.estimatedRows() <= SMALL_ROWS);
  }

  /** Whether the launcher must plan the job, because only it can hold a snapshot for the splits. */
  boolean mayShareSnapshot() {
    return snapshots != null
        && job.flow().inputs().stream()
            .anyMatch(input -> input.read().connection().has(Capability.SHARED_SNAPSHOTS));
  }

  /** The launcher's plan, if remote workers must use it to share its snapshot. */
  public Optional<JobPlan> planForWorkers() {
    return Optional.ofNullable(earlyPlan).filter(JobPlan::sharesSnapshot);
  }

  void releaseSnapshots() {
    if (snapshots != null) {
      snapshots.close();
    }
  }

  private JobPlan newPlan(JobStart start) {
    Job started = job.startingFrom(start.states(), start.request());
    ExpectedCommit expected = previous == null ? ExpectedCommit.NONE : previous.expected();
    return new JobPlanner(started, listener, start.states(), expected, snapshots).plan();
  }

  /** Plans the slices and splits, and has each sink create its stage. */
  public JobPlan plan(JobStart start) {
    return prepare(requireNonNullElseGet(earlyPlan, () -> newPlan(start)));
  }

  /** Has each sink create its stage for a plan that is made already. */
  public JobPlan prepare(JobPlan plan) {
    plan.warnings().forEach(listener::warn);
    plan.readPlans().forEach(r -> listener.rowsExpected(r.input().stateKey(), r.estimatedRows()));
    plan.sinksToStage().forEach(sink -> sink.createStage(job.backends(), listener));
    return plan;
  }

  /** Claims a lane's next split, as {@link SplitClaims#nextTurn} describes. */
  public int nextTurn(JobPlan plan, int lane, int from) {
    ReadLanes lanes = ReadLanes.of(plan, job.workers());
    // A commit that is still publishing takes the place of one lane, so that it keeps its share of
    // the cores and of max_concurrency.
    if (previous != null && lane == Math.min(plan.concurrency(), job.workers()) - 1) {
      previous.succeeded().join();
    }
    return claims.nextTurn(plan.id(), lanes, lane, from);
  }

  void stopReading() {
    loader.stop();
  }

  /** Empty if the split is not needed, because its slice or an earlier slice has failed. */
  public Optional<StagedSplit> readSplit(JobPlan plan, JobPlan.Split split) {
    return loader.load(plan, split);
  }

  /** Runs the queries and the checks that need all the rows of a slice. */
  public List<StagedSplit> runWholeSlices(JobPlan plan, List<StagedSplit> splits) {
    return plan.isIdle()
        ? List.of()
        : new WholeSliceRunner(job, plan, new SplitResults(plan, splits), listener).run();
  }

  /** Empty if the runner has lost the results. The launcher then submits another job. */
  public Optional<CommitProgress> recordIntent(JobPlan plan, List<StagedSplit> staged) {
    releaseSnapshots();
    if (previous != null && !previous.succeeded().join()) {
      throw new TidemarkException(Problem.CANCELLED);
    }
    SplitResults results = new SplitResults(plan, staged);
    if (results.isLost()) {
      return Optional.empty();
    }
    CommitProgress progress = committer.recordIntent(plan, results);
    intent.complete(progress);
    return Optional.of(progress);
  }

  /** Completes when a worker in this process has recorded the intent. It may never complete. */
  CompletableFuture<CommitProgress> recordedIntent() {
    return intent;
  }

  public TaskRound nextTasks(CommitProgress progress, String sink) {
    return committer.nextTasks(progress, sink);
  }

  public Optional<JobFailure> runTask(TaskRound round, int task) {
    return committer.runTask(round, task);
  }

  public CommitProgress publish(CommitProgress progress, String sink) {
    return committer.publish(progress, sink);
  }

  public JobReport commitWatermark(CommitProgress progress) {
    return committer.commitWatermark(progress);
  }

  /** Commits a plan that has no rows, and so needs no pipeline. */
  JobReport commitWithoutRows(JobPlan plan) {
    return commitWatermark(committer.recordIntent(plan, SplitResults.ofNothing(plan)));
  }

  /**
   * Stores the job's report. Only the first report is kept, because a repeated step knows less than
   * the first attempt. If the report cannot be stored, its failure is thrown.
   */
  public void report(JobReport result) {
    if (isInLauncher) {
      report.compareAndSet(null, result);
      return;
    }
    try {
      job.statusStore().report(result);
    } catch (TidemarkException e) {
      throw result.failure() == null ? e : new TidemarkException(result.failure().problem());
    }
  }

  /** Finds the report of a local or a remote worker. */
  public Optional<JobReport> findReport() {
    return Optional.ofNullable(report.get()).or(job.statusStore()::report);
  }
}
