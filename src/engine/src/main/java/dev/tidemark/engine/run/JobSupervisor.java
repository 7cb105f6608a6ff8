package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.commit.OpenCommit;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.RemoteProgressPoller;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.engine.run.ClusterJobException.Status;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the jobs of one flow, and finds out what each job did, even if its workers died. */
final class JobSupervisor {
  private static final int ATTEMPTS = 3;

  private final JobExecutor executor;
  private final ProgressListener listener;
  private final Committer committer;
  private int failures;
  private boolean jobMayBeRunning;

  JobSupervisor(JobExecutor executor, ProgressListener listener, Committer committer) {
    this.executor = executor;
    this.listener = listener;
    this.committer = committer;
  }

  /**
   * Returns the job's report. Empty if a cluster lost the job before it changed anything, in which
   * case the caller may submit another job.
   */
  Optional<JobReport> run(JobSteps steps, boolean mayBeIdle) {
    Job job = steps.job();
    try {
      JobPlan plan = planInLauncher(steps, mayBeIdle).orElse(null);
      if (plan != null && (plan.isIdle() || plan.onlyAdvancesLog())) {
        return Optional.of(plan.isIdle() ? plan.idleReport() : steps.commitWithoutRows(plan));
      }
      executor.expectJob();
      boolean usesAllWorkers =
          plan == null || job.flow().outputs().stream().anyMatch(job::hasPrepareTasks);
      RuntimeException thrown =
          execute(steps, usesAllWorkers ? job.workers() : requireNonNull(plan).splits().size());
      jobMayBeRunning = statusOf(thrown) == Status.UNKNOWN;
      Optional<JobReport> report = steps.findReport();
      // The report is the last thing that a job writes.
      jobMayBeRunning &= report.isEmpty();
      report = report.or(() -> reportFromState(job, thrown));
      failures = report.isPresent() ? 0 : failures;
      return report;
    } catch (RuntimeException e) {
      return Optional.of(JobReport.failed(JobFailure.of(e)));
    } finally {
      steps.releaseSnapshots();
    }
  }

  /** Whether contact with the last job was lost. Its staged rows must then not be removed. */
  boolean jobMayBeRunning() {
    return jobMayBeRunning;
  }

  /**
   * Plans as much as the launcher needs. A cluster's workers plan again, so for them it makes only
   * the cheapest plan, unless their splits may need a snapshot.
   */
  private Optional<JobPlan> planInLauncher(JobSteps steps, boolean mayBeIdle) {
    boolean isCluster = executor.cluster().isPresent();
    if (isCluster ? steps.mayShareSnapshot() : mayBeIdle) {
      return steps.planEarly();
    }
    Job job = steps.job();
    return mayBeIdle
        ? job.states().flatMap(states -> new JobPlanner(job, listener, states).probe())
        : Optional.empty();
  }

  /** Returns what the runner threw, or null if the job succeeded. */
  private @Nullable RuntimeException execute(JobSteps steps, int splits) {
    RemoteProgressPoller poller =
        executor.cluster().isEmpty()
            ? null
            : new RemoteProgressPoller(steps.job(), listener, executor.startupTime());
    try (poller) {
      executor.execute(steps, splits);
      return null;
    } catch (RuntimeException e) {
      return e;
    }
  }

  private static Status statusOf(@Nullable RuntimeException thrown) {
    return thrown instanceof ClusterJobException known ? known.status() : Status.REPEATABLE;
  }

  /** Derives a report from state, for a job that left no report. */
  private Optional<JobReport> reportFromState(Job job, @Nullable RuntimeException thrown) {
    JobFailure failure =
        listener.isCancelled() && !jobMayBeRunning ? JobFailure.CANCELLED : explain(job, thrown);
    if (failure.problem().code() != ErrorCode.CLUSTER_FAILED || jobMayBeRunning) {
      return Optional.of(JobReport.failed(failure));
    }
    Optional<OpenCommit> recovered =
        committer.recover(job.flow().keys()).stream()
            .filter(commit -> commit.belongsTo(job))
            .findFirst();
    if (recovered.isPresent()) {
      OpenCommit commit = recovered.get();
      Map<String, JobReport.Read> reads = new HashMap<>();
      for (FlowInput input : job.flow().inputs()) {
        reads.put(
            input.stateKey(), new JobReport.Read(0, null, null, !input.isIncremental(), List.of()));
      }
      int slices = commit.isFullyPublished() ? job.request().slices() : 0;
      JobFailure refusal = commit.isFullyPublished() ? null : commit.refusal();
      return Optional.of(
          new JobReport(reads, commit.published(), slices, false, List.of(), refusal));
    }
    if (statusOf(thrown) == Status.FINAL || job.states().isEmpty() || ++failures == ATTEMPTS) {
      return Optional.of(JobReport.failed(failure));
    }
    listener.warn(Retries.warning(failure.problem(), failures, ATTEMPTS));
    return Optional.empty();
  }

  private JobFailure explain(Job job, @Nullable RuntimeException thrown) {
    JobFailure failure = thrown == null ? null : JobFailure.of(thrown);
    if (failure != null
        && (executor.cluster().isEmpty() || failure.problem().code() != ErrorCode.INTERNAL)) {
      return failure;
    }
    String why =
        thrown == null
            ? "a worker was lost, or another run moved the state"
            : ClusterJobException.reason(thrown);
    return new JobFailure(
        ClusterJobException.ended(Status.REPEATABLE, "the job " + job.id(), why, null).problem(),
        null);
  }
}
