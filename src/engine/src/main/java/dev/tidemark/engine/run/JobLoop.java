package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.Capability;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one flow's jobs until it is caught up, the requested slices are loaded, or a job fails. */
final class JobLoop {
  /** After this many jobs have lost their snapshot, the flow is read without one. */
  private static final int SNAPSHOT_ATTEMPTS = 2;

  private final JobFactory jobs;
  private final JobExecutor executor;
  private final Committer committer;
  private final StagingCleaner cleaner;
  private final RunOptions options;
  private final FlowOutcomeBuilder outcome;
  private final Flow flow;
  private final ProgressListener listener;
  private final JobSupervisor supervisor;
  private int parallel;
  private int lostSnapshots;

  /** The job that reads ahead while the current job publishes, if there is one. */
  private @Nullable BackgroundJob next;

  JobLoop(
      JobFactory jobs,
      JobExecutor executor,
      Committer committer,
      StagingCleaner cleaner,
      RunOptions options,
      FlowOutcomeBuilder outcome) {
    this.jobs = jobs;
    this.executor = executor;
    this.committer = committer;
    this.cleaner = cleaner;
    this.options = options;
    this.outcome = outcome;
    flow = cleaner.flow();
    listener = committer.listener();
    supervisor = new JobSupervisor(executor, listener, committer);
    parallel = options.parallel();
  }

  boolean jobMayBeRunning() {
    return supervisor.jobMayBeRunning();
  }

  /** {@code progress} is called after each commit that leaves slices to load. */
  @Nullable JobFailure run(WorkerEnvironment environment, Runnable progress) {
    try {
      return runJobs(environment, progress);
    } finally {
      discardNext();
    }
  }

  private @Nullable JobFailure runJobs(WorkerEnvironment environment, Runnable progress) {
    while (!listener.isCancelled()) {
      boolean drainsLog = !options.isCapped() && outcome.hasBacklog(flow);
      boolean fullRefresh = options.fullRefresh() && outcome.slices() == 0;
      int slices = drainsLog ? parallel : Math.min(parallel, options.slices() - outcome.slices());
      JobReport report = runJob(environment, slices, fullRefresh).orElse(null);
      if (report == null) {
        startOver();
        continue;
      }
      report.warnings().forEach(listener::warn);
      outcome.add(report, committer.backends());
      JobFailure failure = report.failure();
      // A partly published full refresh is not retried, because some sinks would get rows twice.
      if (report.refusedTogether() && (report.writes().isEmpty() || !fullRefresh)) {
        // One bad row fails all slices of a commit. One slice per job saves the slices before it.
        parallel = 1;
        startOver();
      } else if (failure != null
          && failure.problem().code() == ErrorCode.SNAPSHOT_LOST
          && lostSnapshots < SNAPSHOT_ATTEMPTS) {
        warnOfLostSnapshot(failure.problem());
        startOver();
      } else if (failure != null
          || report.slices() == 0
          || outcome.isCaughtUp()
          || (outcome.slices() >= options.slices() && !(drainsLog && outcome.hasBacklog(flow)))) {
        return failure;
      } else {
        cleaner.removeScratch();
        progress.run();
      }
    }
    return JobFailure.CANCELLED;
  }

  private void warnOfLostSnapshot(Problem problem) {
    lostSnapshots++;
    listener.warn(
        lostSnapshots < SNAPSHOT_ATTEMPTS
            ? Retries.warning(problem, lostSnapshots, SNAPSHOT_ATTEMPTS + 1)
            : new Problem(
                ErrorCode.UNSTABLE_READ,
                problem.what()
                    + "; this has happened twice, so the splits now read without a shared snapshot",
                problem.place(),
                problem.fix()));
  }

  private Optional<JobReport> runJob(
      WorkerEnvironment environment, int slices, boolean fullRefresh) {
    BackgroundJob current = next;
    next = null;
    if (current == null) {
      boolean isFirst = outcome.slices() == 0;
      Flow remaining = isFirst && options.reload() == null ? flow : flow.incrementsOnly();
      Job job = jobs.prepareJob(remaining, environment, slices, fullRefresh, options.reload());
      if (!mayReadAhead(job)) {
        return supervisor.run(stepsOf(job, null), isFirst);
      }
      current = start(job, null);
    }
    current.allowCommit();
    next = current.awaitIntent().flatMap(intent -> readAhead(environment, intent)).orElse(null);
    return current.awaitReport();
  }

  private boolean mayReadAhead(Job job) {
    Flow remaining = job.flow();
    return executor.overlapsJobs()
        && outcome.slices() + job.request().slices() < options.slices()
        && remaining.isWindowed()
        && remaining.equals(flow.incrementsOnly())
        && remaining.logs().isEmpty()
        && !remaining.needsWholeSlices()
        && remaining.outputs().stream()
            .allMatch(output -> output.has(Capability.STAGES_WHILE_PUBLISHING));
  }

  /** Starts the job that follows a commit, if that commit leaves slices to load. */
  private Optional<BackgroundJob> readAhead(WorkerEnvironment environment, CommitProgress intent) {
    JobReport expected = intent.report();
    int slices = Math.min(parallel, options.slices() - outcome.slices() - expected.slices());
    if (slices < 1
        || expected.slices() == 0
        || expected.failure() != null
        || expected.reads().values().stream().allMatch(JobReport.Read::caughtUp)) {
      return Optional.empty();
    }
    PendingCommit pending = PendingCommit.of(intent);
    return Optional.of(
        start(
            jobs.continuing(flow.incrementsOnly(), environment, pending.states(), slices),
            pending));
  }

  private BackgroundJob start(Job job, @Nullable PendingCommit previous) {
    JobSteps steps = stepsOf(job, previous);
    boolean mayBeIdle = previous == null && outcome.slices() == 0;
    JobSupervisor own = new JobSupervisor(executor, listener, committer);
    return new BackgroundJob(steps, previous, () -> own.run(steps, mayBeIdle));
  }

  private JobSteps stepsOf(Job job, @Nullable PendingCommit previous) {
    return JobSteps.inLauncher(job, listener, lostSnapshots < SNAPSHOT_ATTEMPTS, previous);
  }

  private void startOver() {
    discardNext();
    cleaner.removeStaging();
  }

  private void discardNext() {
    if (next != null) {
      next.discard();
      next = null;
    }
  }
}
