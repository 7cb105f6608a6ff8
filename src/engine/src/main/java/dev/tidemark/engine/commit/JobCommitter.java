package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.LoadMetadata;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.engine.read.SplitResults;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.state.SinkDelivery;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The three steps that commit a job: record the intent, publish each sink, store the watermark. */
public final class JobCommitter {
  private final Job job;
  private final Committer committer;

  public JobCommitter(Job job, ProgressListener listener) {
    this.job = job;
    committer = new Committer(job.backends(), listener, job.flow().writes());
  }

  public CommitProgress recordIntent(JobPlan plan, SplitResults staged) {
    if (plan.isIdle()) {
      return new CommitProgress(OpenCommit.NONE, plan.idleReport(), List.of());
    }
    OpenCommit commit = new IntentWriter(job, plan, staged).record();
    int slices = staged.completeSlices();
    Map<String, JobReport.Read> reads = new TreeMap<>();
    for (ReadPlan read : plan.readPlans()) {
      EntityKey entity = read.entity();
      long rows = 0;
      for (QueryPlan query : plan.queryPlans()) {
        if (query.reads(entity)) {
          int group = query.groups().getOrDefault(entity, 0);
          rows =
              Math.max(
                  rows,
                  IntStream.range(0, slices).mapToLong(i -> staged.rows(entity, i, group)).sum());
        }
      }
      reads.put(entity.toString(), read.report(rows, slices, staged.warnings(entity, slices)));
    }
    JobFailure failure = slices == plan.slices() ? null : staged.failure().orElse(null);
    JobReport report = new JobReport(reads, Map.of(), slices, false, plan.warnings(), failure);
    return new CommitProgress(commit, report, slices == 0 ? List.of() : plan.notes());
  }

  /** Asks a sink for the prepare tasks that it has left. */
  public TaskRound nextTasks(CommitProgress progress, String sink) {
    SinkDelivery delivery = progress.commit().deliveryTo(sink).orElse(null);
    if (delivery == null || progress.commit().refusal() != null) {
      return new TaskRound(progress, sink, List.of());
    }
    try {
      return new TaskRound(
          progress,
          sink,
          onSink(sink, target -> target.pendingTasks(delivery.load(), delivery.receipts())));
    } catch (RuntimeException e) {
      return new TaskRound(progress.refused(JobFailure.of(e)), sink, List.of());
    }
  }

  /** Runs one task of a round, and returns its failure if it has one. */
  public Optional<JobFailure> runTask(TaskRound round, int task) {
    SinkLoad load = round.progress().commit().deliveryTo(round.sink()).orElseThrow().load();
    try {
      committer.listener().requireNotCancelled();
      return onSink(
          round.sink(),
          target -> {
            target.runTask(load, round.tasks().get(task));
            return Optional.empty();
          });
    } catch (RuntimeException e) {
      return Optional.of(JobFailure.of(e));
    }
  }

  private <T> T onSink(String sink, Function<Sink, T> work) {
    return Retries.onSink(
        job.backends(), committer.listener(), requireNonNull(committer.writes().get(sink)), work);
  }

  public CommitProgress publish(CommitProgress progress, String sink) {
    OpenCommit commit = committer.publish(progress.commit(), sink);
    return new CommitProgress(commit, progress.report(), progress.notes());
  }

  /** Stores the progress of the sinks that published, and returns the job's report. */
  public JobReport commitWatermark(CommitProgress progress) {
    JobReport report = progress.report();
    OpenCommit outcome;
    try {
      outcome = committer.finish(progress.commit());
    } catch (RuntimeException e) {
      JobFailure failure = JobFailure.of(e);
      if (failure.problem().code() != ErrorCode.PARTLY_PUBLISHED) {
        failure = requireNonNullElse(progress.commit().refusal(), failure);
      }
      return new JobReport(
          report.reads(), progress.commit().published(), 0, false, report.warnings(), failure);
    }
    List<Problem> warnings = new ArrayList<>(report.warnings());
    outcome.deliveries().forEach(delivery -> warnOfRepeatedKeys(outcome, delivery, warnings));
    if (!outcome.isFullyPublished()) {
      return new JobReport(
          report.reads(),
          outcome.published(),
          0,
          report.slices() > 1,
          warnings,
          requireNonNull(outcome.refusal()));
    }
    try {
      LoadMetadata.save(job.backends(), progress.notes());
    } catch (TidemarkException e) {
      // The rows are committed. Without the notes, the next run only repeats a warning.
      System.getLogger(JobCommitter.class.getName())
          .log(System.Logger.Level.INFO, "saving notes failed", e);
    }
    return new JobReport(
        report.reads(), outcome.published(), report.slices(), false, warnings, report.failure());
  }

  /** Warns of the rows that a sink dropped because another row had the same key. */
  private void warnOfRepeatedKeys(OpenCommit commit, SinkDelivery delivery, List<Problem> out) {
    String sink = delivery.sink();
    long superseded = commit.published().getOrDefault(sink, RowCounts.NONE).superseded();
    if (superseded == 0) {
      return;
    }
    String count = String.format(Locale.ROOT, "%,d", superseded);
    FileLine place = requireNonNull(committer.writes().get(sink)).place();
    SinkLoad load = delivery.load();
    if (load.tracking() != null && load.tracking().replays()) {
      out.add(
          new Problem(
              ErrorCode.REPEATED_KEYS,
              "of the rows for "
                  + sink
                  + ", "
                  + count
                  + " add no version, because their key already has a version of the same time or"
                  + " later",
              place,
              "none is needed if they were loaded before; otherwise rebuild the history, with"
                  + " truncate: true and --full-refresh"));
    } else if (isOrderedOnlyByExternalCursor(delivery)) {
      out.add(
          new Problem(
              ErrorCode.REPEATED_KEYS,
              "keys repeat in the rows for "
                  + sink
                  + ", so a row with the highest cursor won and "
                  + count
                  + " lost",
              place,
              "check withKeys(); if repeats are expected, say which row wins with withOrderBy()"));
    } else if (requireNonNull(load.merge()).orderBy().isEmpty() && !keepsFileOrder(sink)) {
      out.add(
          new Problem(
              ErrorCode.REPEATED_KEYS,
              "keys repeat in the rows for "
                  + sink
                  + ", so the last one read won and "
                  + count
                  + " lost",
              place,
              "say which should win with 'order_by', or refuse repeats with duplicates: 'fail'"));
    }
  }

  /** Whether the row of the latest file wins. SQL over a whole slice loses the order of files. */
  private boolean keepsFileOrder(String sink) {
    return job.flow().outputs().stream()
        .filter(output -> output.key().equals(sink) && output.query().route() != QueryRoute.WHOLE)
        .flatMap(output -> job.flow().incrementalInputsOf(output).stream())
        .anyMatch(FlowInput::usesModifiedTime);
  }

  /** A user's transform can make several rows of one, and then all of them have the same cursor. */
  private boolean isOrderedOnlyByExternalCursor(SinkDelivery delivery) {
    return job.flow().isExternal()
        && !requireNonNull(delivery.load().merge()).orderBy().isEmpty()
        && !requireNonNull(committer.writes().get(delivery.sink()))
            .options()
            .has(WriteSpec.ORDER_BY);
  }
}
