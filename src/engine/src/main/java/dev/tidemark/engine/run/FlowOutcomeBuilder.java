package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.state.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up the reports of one flow's jobs. */
final class FlowOutcomeBuilder {
  private final Flow flow;
  private final long started = System.nanoTime();
  private final Map<String, FlowOutcome.SourceOutcome> sources = new LinkedHashMap<>();
  private final Map<String, CursorValue> goals = new HashMap<>();
  private final Map<String, RowCounts> sinks = new HashMap<>();
  private final List<CountedWarning> remarks = new ArrayList<>();
  private int slices;

  FlowOutcomeBuilder(Flow flow) {
    this.flow = flow;
  }

  /** Notes where the watermarks stand. */
  void start(Backends backends) {
    try (StateStore store = backends.state()) {
      for (FlowInput input : flow.inputs()) {
        CursorValue watermark = store.read(input.key().toString()).committed().watermark();
        sources.put(
            input.key().toString(),
            new FlowOutcome.SourceOutcome(0, watermark, watermark, null, false));
      }
    }
  }

  void add(JobReport report, Backends backends) {
    slices += report.slices();
    remarks.addAll(report.remarks());
    report.writes().forEach((sink, counts) -> sinks.merge(sink, counts, RowCounts::plus));
    try (StateStore store = backends.state()) {
      sources.replaceAll(
          (key, sum) -> {
            CursorValue watermark = store.read(key).committed().watermark();
            JobReport.Read read = report.reads().get(key);
            if (read == null) {
              // A source with no files has nothing to catch up on.
              return new FlowOutcome.SourceOutcome(
                  sum.rows(),
                  sum.before(),
                  watermark,
                  sum.goal(),
                  sum.caughtUp() || report.failure() == null);
            }
            // The goal is the source's maximum at the start, or a busy source would never let a run
            // end.
            CursorValue goal = goals.computeIfAbsent(key, absent -> read.goal());
            boolean reached = read.caughtUp() || (goal != null && !goal.isAbove(watermark));
            boolean counts = report.slices() > 0 || !report.refusedTogether();
            return new FlowOutcome.SourceOutcome(
                sum.rows() + (counts ? read.rows() : 0),
                sum.before(),
                watermark,
                goal,
                reached && report.failure() == null);
          });
    }
  }

  /** What readers had to say of all the committed slices, added up. */
  List<Problem> warnings() {
    return CountedWarning.sum(remarks);
  }

  int slices() {
    return slices;
  }

  boolean isCaughtUp() {
    return sources.values().stream().allMatch(FlowOutcome.SourceOutcome::caughtUp);
  }

  /** Whether a change log has more slices, or has not said. */
  boolean hasBacklog(Flow settled) {
    return settled.logs().stream()
        .anyMatch(input -> !requireNonNull(sources.get(input.key().toString())).caughtUp());
  }

  /** {@code settled} is the flow with the modes that {@code auto} chose. */
  FlowOutcome result(Flow settled, @Nullable JobFailure failure, List<Problem> stale) {
    return new FlowOutcome(
        settled,
        sources,
        sinks,
        slices,
        Duration.ofNanos(System.nanoTime() - started),
        failure,
        stale);
  }
}
