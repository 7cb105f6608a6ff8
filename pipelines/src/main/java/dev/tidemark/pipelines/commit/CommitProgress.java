package dev.tidemark.pipelines.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.JobReport;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.LoadMetadata;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.pipelines.read.SplitResults;
import dev.tidemark.sql.QueryRoute;
import dev.tidemark.state.SinkDelivery;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What travels from the intent, through the sinks, to the watermark.
 *
 * @param report as it will be if every sink publishes
 * @param notes what to remember if every sink publishes
 */
public record CommitProgress(OpenCommit commit, JobReport report, List<LoadMetadata.Note> notes)
    implements Serializable {
  /** Records the intent of a job. */
  public static CommitProgress intend(Job job, JobPlan plan, SplitResults staged) {
    if (plan.isIdle()) {
      return new CommitProgress(OpenCommit.NONE, plan.idleReport(), List.of());
    }
    OpenCommit commit = new IntentWriter(job, plan, staged).record();
    int slices = staged.completeSlices();
    Map<String, JobReport.Read> reads = new TreeMap<>();
    for (ReadPlan reading : plan.readings()) {
      EntityKey entity = reading.input().key();
      long rows =
          plan.feeds().stream()
              .filter(feed -> feed.reads(entity))
              .mapToLong(
                  feed ->
                      IntStream.range(0, slices)
                          .mapToLong(
                              slice ->
                                  staged.rows(entity, slice, feed.lanes().getOrDefault(entity, 0)))
                          .sum())
              .max()
              .orElse(0);
      reads.put(entity.toString(), reading.report(rows, slices, staged.remarks(entity, slices)));
    }
    JobFailure failure = slices == plan.slices() ? null : staged.failure().orElse(null);
    return new CommitProgress(
        commit,
        new JobReport(reads, Map.of(), slices, false, plan.warnings(), failure),
        slices == 0 ? List.of() : plan.notes());
  }

  public CommitProgress publish(Job job, String sink) {
    return new CommitProgress(committer(job).publish(commit, sink), report, notes);
  }

  /** Commits the watermark, and says what came of the job. */
  public JobReport settle(Job job) {
    OpenCommit settled = commit;
    JobFailure failure = report.failure();
    boolean split = false;
    try {
      settled = committer(job).settle(commit);
      if (!settled.isWhole()) {
        failure = requireNonNull(settled.refusal());
        split = report.slices() > 1;
      }
    } catch (RuntimeException e) {
      failure = requireNonNullElse(commit.refusal(), JobFailure.of(e));
      return new JobReport(
          report.reads(), commit.published(), 0, false, report.warnings(), failure);
    }
    if (settled.isWhole()) {
      saveNotes(job);
    }
    List<Problem> warnings = new ArrayList<>(report.warnings());
    for (SinkDelivery delivery : settled.deliveries()) {
      long superseded =
          settled.published().getOrDefault(delivery.sink(), RowCounts.NONE).superseded();
      SinkLoad.Tracking tracking = delivery.load().tracking();
      if (superseded > 0 && tracking != null && tracking.replays()) {
        warnings.add(
            new Problem(
                ErrorCode.REPEATED_KEYS,
                String.format(
                    Locale.ROOT,
                    "of the rows for %s, %,d add no version, because their key has one of the same"
                        + " time or later",
                    delivery.sink(),
                    superseded),
                requireNonNull(committer(job).writes().get(delivery.sink())).place(),
                "none is needed if they were loaded before; otherwise build the history anew, with"
                    + " truncate: true and --full-refresh"));
      } else if (superseded > 0
          && requireNonNull(delivery.load().merge()).orderBy().isEmpty()
          && !keepsFileOrder(job.flow(), delivery.sink())) {
        warnings.add(
            new Problem(
                ErrorCode.REPEATED_KEYS,
                String.format(
                    Locale.ROOT,
                    "keys repeat in the rows for %s, so the last one read won and %,d lost",
                    delivery.sink(),
                    superseded),
                requireNonNull(committer(job).writes().get(delivery.sink())).place(),
                "say which should win with 'order_by', or refuse repeats with duplicates: 'fail'"));
      }
    }
    return new JobReport(
        report.reads(),
        settled.published(),
        settled.isWhole() ? report.slices() : 0,
        split,
        warnings,
        failure);
  }

  private void saveNotes(Job job) {
    try {
      LoadMetadata.save(job.backends(), notes);
    } catch (TidemarkException e) {
      // The rows are committed. Without its notes, the next run only reports the same change again.
      System.getLogger(CommitProgress.class.getName())
          .log(System.Logger.Level.INFO, "saving notes failed", e);
    }
  }

  /** That a later file wins is the rule, and no accident. SQL over a whole slice keeps no order. */
  private static boolean keepsFileOrder(Flow flow, String sink) {
    return flow.outputs().stream()
        .filter(output -> output.key().equals(sink) && output.query().route() != QueryRoute.WHOLE)
        .anyMatch(
            output -> flow.incrementsOf(output).stream().anyMatch(FlowInput::goesByModifiedTime));
  }

  private static Committer committer(Job job) {
    return new Committer(
        job.backends(),
        job.monitor().observer(),
        job.flow().outputs().stream()
            .collect(Collectors.toMap(FlowOutput::key, FlowOutput::write)));
  }
}
