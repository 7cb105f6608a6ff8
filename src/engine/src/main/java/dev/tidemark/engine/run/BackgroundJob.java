package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.job.JobReport;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A job on a thread of its own, so that the launcher can start the next job while it publishes. */
final class BackgroundJob {
  private final JobSteps steps;
  private final @Nullable PendingCommit previous;
  private final CompletableFuture<Optional<JobReport>> report;

  /** Starts the job. If it follows a pending commit, it stops before its own intent. */
  BackgroundJob(
      JobSteps steps, @Nullable PendingCommit previous, Supplier<Optional<JobReport>> run) {
    this.steps = steps;
    this.previous = previous;
    report =
        CompletableFuture.supplyAsync(
            run, work -> new Thread(work, "tidemark-job-" + steps.job().id()).start());
  }

  /** Call this only after the commit before this job has been published to every sink. */
  void allowCommit() {
    if (previous != null) {
      previous.succeeded().complete(true);
    }
  }

  /** Empty if the job has ended without recording an intent. */
  Optional<CommitProgress> awaitIntent() {
    CompletableFuture.anyOf(steps.recordedIntent(), report).join();
    return Optional.ofNullable(steps.recordedIntent().getNow(null));
  }

  Optional<JobReport> awaitReport() {
    return report.join();
  }

  /** Ends a job that was planned on a commit which did not succeed, or is no longer needed. */
  void discard() {
    steps.stopReading();
    requireNonNull(previous).succeeded().complete(false);
    report.join();
  }
}
