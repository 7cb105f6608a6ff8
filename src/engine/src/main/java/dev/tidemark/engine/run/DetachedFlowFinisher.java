package dev.tidemark.engine.run;

import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.engine.run.DetachedProgress.FlowEnd;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.RunRecord;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ends a detached flow after its last wave, and ends the run after its last flow. */
final class DetachedFlowFinisher {
  private final DetachedFlow flow;
  private final DetachedProgress progress;
  private final ProgressListener listener = new WarningLogger();

  DetachedFlowFinisher(DetachedFlow flow) {
    this.flow = flow;
    progress = new DetachedProgress(flow);
  }

  /** Returns the errors of the run if this is its last flow. Safe to repeat. */
  List<Problem> finish() {
    boolean isLast = flow.position() == flow.flows() - 1;
    RunRecord ended = progress.endedRun().orElse(null);
    if (ended != null) {
      return isLast ? List.of(alreadyRan(ended)) : List.of();
    }
    if (!progress.endedFlows().containsKey(flow.position())) {
      progress.saveEnd(progress.isSkipped() ? new FlowEnd(List.of(), List.of()) : summarize());
    }
    flow.probes().close();
    Collection<FlowEnd> ends = progress.endedFlows().values();
    List<Problem> errors = ends.stream().flatMap(end -> end.errors().stream()).toList();
    RunHistoryRecorder history = new RunHistoryRecorder(flow.run(), flow.backends(), listener);
    ends.forEach(end -> history.addAll(end.entities()));
    history.save(isLast ? (Integer) ErrorCode.exitCodeOf(errors) : null);
    // Until the history says that the run has ended, only the notes stop a wave from running again.
    if (isLast && progress.endedRun().isPresent()) {
      progress.deleteAll();
    }
    return isLast ? errors : List.of();
  }

  private FlowEnd summarize() {
    List<JobReport> reports = progress.reports();
    FlowOutcomeBuilder sum = progress.sum(reports);
    JobFailure failure =
        reports.isEmpty() || progress.hasSlicesLeft(reports, sum)
            ? unfinished(sum.slices())
            : reports.get(reports.size() - 1).failure();
    reports.forEach(report -> report.warnings().forEach(listener::warn));
    sum.warnings().forEach(listener::warn);
    cleanUp(failure, sum.slices());
    List<Problem> stale =
        failure == null && sum.isCaughtUp()
            ? new FreshnessChecker(flow.backends(), listener).check(flow.flow())
            : List.of();
    FlowOutcome outcome = sum.result(flow.flow(), failure, DataCheck.errorsAmong(stale, listener));
    return new FlowEnd(
        new RunHistoryRecorder(flow.run(), flow.backends(), listener).entitiesOf(outcome),
        outcome.errors());
  }

  private JobFailure unfinished(int slices) {
    return new JobFailure(
        new Problem(
            ErrorCode.CLUSTER_FAILED,
            "the job has committed "
                + slices
                + " slices of "
                + flow.flow().mainKey()
                + ", and has no wave left for the rest",
            "submit the run again, which goes on from there; nothing was lost"),
        null);
  }

  /** Staged rows stay if another run holds the flow. That run removes them. */
  private void cleanUp(@Nullable JobFailure failure, int slices) {
    Job first = flow.waves().get(0);
    try {
      EntityLeases leases =
          new EntityLeases(flow.backends(), flow.flow().keys(), "run " + flow.run().id());
      try (leases) {
        new StagingCleaner(flow.backends(), listener, flow.flow(), first.scratch())
            .cleanUp(failure, slices);
      }
    } catch (TidemarkException e) {
      System.getLogger(DetachedFlowFinisher.class.getName())
          .log(System.Logger.Level.INFO, "staged rows were not removed", e);
    }
  }

  private static Problem alreadyRan(RunRecord run) {
    String errors =
        run.entities().stream()
            .flatMap(entity -> entity.errors().stream())
            .map(error -> "; it failed with " + error.code() + ": " + error.message())
            .distinct()
            .collect(joining());
    return new Problem(
        ErrorCode.OVERTAKEN,
        "this job has already run as "
            + run.id()
            + ", and cannot run twice"
            + (errors.isEmpty() ? "; its rows were committed" : errors),
        "to load more, start the program or launch the template again, which makes a new job");
  }
}
