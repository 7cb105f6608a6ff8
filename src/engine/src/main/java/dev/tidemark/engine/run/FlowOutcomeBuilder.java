package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.run.FlowOutcome.SourceOutcome;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up the reports of one flow's jobs. */
final class FlowOutcomeBuilder {
  private final Flow flow;
  private final Instant started;
  private final Map<String, SourceOutcome> sources = new LinkedHashMap<>();
  private final Map<String, CursorValue> goals = new HashMap<>();
  private final Map<String, RowCounts> sinks = new HashMap<>();
  private final List<CountedWarning> warnings = new ArrayList<>();
  private int slices;

  FlowOutcomeBuilder(Flow flow, Instant started) {
    this.flow = flow;
    this.started = started;
  }

  /** Reads the stored watermarks of the sources that have one, by key. */
  static Map<String, CursorValue> watermarks(Flow flow, Backends backends) {
    return watermarks(backends.states(flow.keys()));
  }

  static Map<String, CursorValue> watermarks(List<EntityState> states) {
    Map<String, CursorValue> watermarks = new HashMap<>();
    states.forEach(
        state -> watermarks.computeIfAbsent(state.key(), key -> state.committed().watermark()));
    return watermarks;
  }

  /** Records the watermarks at the start of the run. */
  void start(Map<String, CursorValue> watermarks) {
    for (FlowInput input : flow.inputs()) {
      CursorValue watermark = watermarks.get(input.stateKey());
      sources.put(input.stateKey(), new SourceOutcome(0, watermark, watermark, null, null, false));
    }
  }

  void add(JobReport report, Backends backends) {
    slices += report.slices();
    warnings.addAll(report.remarks());
    report.writes().forEach((sink, counts) -> sinks.merge(sink, counts, RowCounts::plus));
    try (StateStore store = backends.state()) {
      sources.replaceAll(
          (key, sum) -> add(report, key, sum, store.read(key).committed().watermark()));
    }
  }

  private SourceOutcome add(
      JobReport report, String key, SourceOutcome sum, @Nullable CursorValue watermark) {
    JobReport.Read read = report.reads().get(key);
    boolean succeeded = report.failure() == null;
    if (read == null) {
      // A source with no files has nothing to catch up on.
      return new SourceOutcome(
          sum.rows(),
          sum.before(),
          watermark,
          sum.start(),
          sum.goal(),
          sum.caughtUp() || succeeded);
    }
    // The goal of the first job is kept. Otherwise a run on a busy source would never end.
    CursorValue goal = goals.computeIfAbsent(key, absent -> read.goal());
    boolean reached = read.caughtUp() || (goal != null && !goal.isAbove(watermark));
    long rows = report.slices() > 0 || !report.refusedTogether() ? read.rows() : 0;
    return new SourceOutcome(
        sum.rows() + rows,
        sum.before(),
        watermark,
        sum.start() == null ? read.start() : sum.start(),
        goal,
        reached && succeeded);
  }

  /** The readers' warnings about all committed slices, with their counts added up. */
  List<Problem> warnings() {
    return CountedWarning.sum(warnings);
  }

  int slices() {
    return slices;
  }

  boolean isCaughtUp() {
    return sources.values().stream().allMatch(SourceOutcome::caughtUp);
  }

  /** Whether a change log has more slices to load, or has not been read yet. */
  boolean hasBacklog(Flow resolved) {
    return resolved.logs().stream()
        .anyMatch(input -> !requireNonNull(sources.get(input.stateKey())).caughtUp());
  }

  /** {@code resolved} is the flow with the modes that {@code auto} chose. */
  FlowOutcome result(Flow resolved, @Nullable JobFailure failure, List<Problem> stale) {
    Duration duration = Duration.between(started, Instant.now());
    return new FlowOutcome(resolved, sources, sinks, slices, duration, failure, stale);
  }
}
