package dev.tidemark.engine.run;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.JobStatusStore;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.state.RunHistory;
import dev.tidemark.state.RunRecord;
import dev.tidemark.state.StateStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads and writes the notes in which the steps of a detached flow record what they have done. */
record DetachedProgress(DetachedFlow flow) {
  private static final String START = "start";
  private static final String END = "end ";

  /**
   * How a wave began.
   *
   * @param versions the versions of the state records that it is planned from
   * @param watermarks by key, the watermarks before it recovered any commit
   * @param slices the most slices that it loads
   * @param goal the highest cursor that there was to load, if that was looked up
   */
  record WaveStart(
      List<Long> versions,
      Map<String, CursorValue> watermarks,
      long epochMillis,
      int slices,
      @Nullable CursorValue goal) {}

  /** How a flow ended. */
  record FlowEnd(List<RunRecord.Entity> entities, List<Problem> errors) {}

  Optional<WaveStart> startOf(Job wave) {
    return Optional.ofNullable(wave.statusStore().startingWith(START, WaveStart.class).get(""));
  }

  void saveStart(Job wave, WaveStart start) {
    wave.statusStore().put(START, start);
  }

  /** The flows that have ended, by their position in the run. */
  NavigableMap<Integer, FlowEnd> endedFlows() {
    NavigableMap<Integer, FlowEnd> ended = new TreeMap<>();
    ofRun()
        .startingWith(END, FlowEnd.class)
        .forEach((at, end) -> ended.put(Integer.valueOf(at), end));
    return ended;
  }

  void saveEnd(FlowEnd end) {
    ofRun().put(END + flow.position(), end);
  }

  /** Whether {@code --fail-fast} skips this flow. */
  boolean isSkipped() {
    return flow.failsFast()
        && endedFlows().headMap(flow.position()).values().stream()
            .anyMatch(end -> !end.errors().isEmpty());
  }

  /** The reports of the waves, up to the first wave that has none. */
  List<JobReport> reports() {
    return flow.waves().stream()
        .map(wave -> wave.statusStore().report())
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .toList();
  }

  FlowOutcomeBuilder sum(List<JobReport> reports) {
    Optional<WaveStart> start = startOf(flow.waves().get(0));
    FlowOutcomeBuilder outcome =
        new FlowOutcomeBuilder(
            flow.flow(),
            start.map(first -> Instant.ofEpochMilli(first.epochMillis())).orElseGet(Instant::now));
    outcome.start(
        start
            .map(WaveStart::watermarks)
            .orElseGet(() -> FlowOutcomeBuilder.watermarks(flow.flow(), flow.backends())));
    reports.forEach(report -> outcome.add(report, flow.backends()));
    return outcome;
  }

  /** Whether the waves that gave these reports have left slices that were asked for. */
  boolean hasSlicesLeft(List<JobReport> reports, FlowOutcomeBuilder sum) {
    JobReport last = reports.get(reports.size() - 1);
    return flow.flow().isWindowed()
        && flow.flow().logs().isEmpty()
        && last.failure() == null
        && last.slices() > 0
        && !sum.isCaughtUp()
        && sum.slices() < flow.options().slices();
  }

  /** The run's record in the history, if the whole run has ended. Its notes are then gone. */
  Optional<RunRecord> endedRun() {
    try (StateStore store = flow.backends().state()) {
      return new RunHistory(store)
          .find(flow.run().id(), flow.run().startedAt())
          .filter(run -> run.exitCode() != null);
    }
  }

  void deleteAll() {
    try (StateStore store = flow.backends().state()) {
      store.deleteNotes(JobStatusStore.keyOfDetached(flow.run()));
    }
  }

  private JobStatusStore ofRun() {
    return new JobStatusStore(flow.backends(), JobStatusStore.keyOfDetached(flow.run()), "");
  }
}
