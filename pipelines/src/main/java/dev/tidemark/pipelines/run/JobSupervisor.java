package dev.tidemark.pipelines.run;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.commit.CommitProgress;
import dev.tidemark.pipelines.commit.Committer;
import dev.tidemark.pipelines.commit.OpenCommit;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.JobMonitor;
import dev.tidemark.pipelines.job.JobReport;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.RemoteProgressPoller;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.JobPlanner;
import dev.tidemark.pipelines.read.SplitResults;
import dev.tidemark.pipelines.run.ClusterJobException.Status;
import dev.tidemark.pipelines.transform.JobPipeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.PipelineResult;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs of one flow, and finds out what each did, even if its workers did not live to say.
 */
final class JobSupervisor {
  private static final int ATTEMPTS = 3;

  private final RunnerAdapter.Session engine;
  private final ProgressListener observer;
  private final Committer committer;
  private int failures;
  private boolean jobMayBeRunning;

  JobSupervisor(RunnerAdapter.Session engine, ProgressListener observer, Committer committer) {
    this.engine = engine;
    this.observer = observer;
    this.committer = committer;
  }

  /**
   * The job's report, or nothing if a cluster lost the job before it changed anything and another
   * may try.
   */
  Optional<JobReport> run(Job job, boolean mayBeIdle) {
    try {
      JobPlan plan = mayBeIdle ? probe(job).orElse(null) : null;
      if (plan != null && (plan.isIdle() || plan.onlyMoves())) {
        return Optional.of(plan.isIdle() ? plan.idleReport() : move(job, plan));
      }
      RuntimeException thrown = submit(job, plan == null ? job.workers() : plan.splits().size());
      jobMayBeRunning = statusOf(thrown) == Status.UNKNOWN;
      Optional<JobReport> report = job.notes().report();
      // The report is the last thing that a job writes.
      jobMayBeRunning &= report.isEmpty();
      report = report.or(() -> investigate(job, thrown));
      failures = report.isPresent() ? 0 : failures;
      return report;
    } catch (RuntimeException e) {
      return Optional.of(JobReport.failed(JobFailure.of(e)));
    }
  }

  /** Whether contact with the last job was lost. Its staged rows must then be left alone. */
  boolean jobMayBeRunning() {
    return jobMayBeRunning;
  }

  private Optional<JobPlan> probe(Job job) {
    JobMonitor monitor = JobMonitor.attach(job, observer);
    try (monitor) {
      return job.states().flatMap(states -> new JobPlanner(job, states).probe());
    }
  }

  /** Commits a plan in which no row moves, by the steps that a job would take. */
  private JobReport move(Job job, JobPlan plan) {
    JobMonitor monitor = JobMonitor.attach(job, observer);
    try (monitor) {
      return CommitProgress.intend(job, plan, SplitResults.ofNothing(plan)).settle(job);
    }
  }

  /** What the runner said, if the job did not succeed. */
  private @Nullable RuntimeException submit(Job job, int splits) {
    boolean remote = engine.cluster().isPresent();
    JobMonitor monitor = remote ? null : JobMonitor.attach(job, observer);
    RemoteProgressPoller listener =
        remote ? new RemoteProgressPoller(job, observer, engine.startupTime()) : null;
    try (monitor;
        listener) {
      PipelineResult.State end =
          engine.start(JobPipeline.of(job, engine.options(splits))).waitUntilFinish();
      String name = "the job " + job.id();
      if (end == null || !end.isTerminal()) {
        return ClusterJobException.lostContact(name, "the runner did not say how it ended", null);
      }
      return switch (end) {
        case DONE -> null;
        case CANCELLED -> new TidemarkException(JobFailure.CANCELLED.problem());
        default -> ClusterJobException.ended(Status.FINAL, name, "its state is " + end, null);
      };
    } catch (RuntimeException e) {
      return e;
    }
  }

  private static Status statusOf(@Nullable RuntimeException thrown) {
    return thrown instanceof ClusterJobException known ? known.status() : Status.REPEATABLE;
  }

  /** With no report to go by, state says how far the job came. */
  private Optional<JobReport> investigate(Job job, @Nullable RuntimeException thrown) {
    JobFailure failure =
        observer.isCancelled() && !jobMayBeRunning ? JobFailure.CANCELLED : explain(job, thrown);
    if (failure.problem().code() != ErrorCode.CLUSTER_FAILED || jobMayBeRunning) {
      return Optional.of(JobReport.failed(failure));
    }
    Optional<OpenCommit> recovered =
        committer.recover(job.flow().keys()).stream()
            .filter(commit -> commit.isOf(job))
            .findFirst();
    if (recovered.isPresent()) {
      OpenCommit commit = recovered.get();
      Map<String, JobReport.Read> reads = new HashMap<>();
      job.flow()
          .inputs()
          .forEach(
              input ->
                  reads.put(
                      input.key().toString(),
                      new JobReport.Read(0, null, !input.isIncremental(), List.of())));
      return Optional.of(
          new JobReport(
              reads,
              commit.published(),
              commit.isWhole() ? job.request().slices() : 0,
              false,
              List.of(),
              commit.isWhole() ? null : commit.refusal()));
    }
    if (statusOf(thrown) == Status.FINAL || job.states().isEmpty() || ++failures == ATTEMPTS) {
      return Optional.of(JobReport.failed(failure));
    }
    observer.warn(
        new Problem(
            ErrorCode.RETRYING,
            failure.problem().what()
                + "; attempt "
                + (failures + 1)
                + " of "
                + ATTEMPTS
                + " follows",
            null,
            "none is needed if it succeeds"));
    return Optional.empty();
  }

  private JobFailure explain(Job job, @Nullable RuntimeException thrown) {
    JobFailure failure = thrown == null ? null : JobFailure.of(thrown);
    if (failure != null
        && (engine.cluster().isEmpty() || failure.problem().code() != ErrorCode.INTERNAL)) {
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
