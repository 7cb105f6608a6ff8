package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.state.RunHistory;
import dev.tidemark.state.RunRecord;
import dev.tidemark.state.StateStore;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What is kept of a run. */
public final class RunHistoryRecorder {
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final RunIdentity run;
  private final Backends backends;
  private final ProgressListener listener;
  private final List<RunRecord.Entity> entities = new ArrayList<>();
  private boolean isKept = true;
  private Instant saved = Instant.now();

  public RunHistoryRecorder(RunIdentity run, Backends backends, ProgressListener listener) {
    this.run = run;
    this.backends = backends;
    this.listener = listener;
  }

  public void add(FlowOutcome result) {
    Flow flow = result.flow();
    List<RunRecord.Fault> errors =
        result.errors().stream()
            .map(problem -> new RunRecord.Fault(problem.code().id(), problem.message()))
            .toList();
    boolean isBusy =
        result.failure() != null && result.failure().problem().code() == ErrorCode.BUSY;
    String status = isBusy ? "busy" : errors.isEmpty() ? "success" : "failed";
    for (String key : flow.keys()) {
      FlowOutcome.SourceOutcome source =
          result.sources().getOrDefault(key, FlowOutcome.SourceOutcome.NONE);
      Map<String, RowCounts> sinks = new TreeMap<>(result.sinks());
      sinks
          .keySet()
          .retainAll(
              flow.outputs().stream()
                  .filter(
                      output ->
                          flow.inputs().isEmpty()
                              || output.query().sources().stream()
                                  .anyMatch(entity -> entity.toString().equals(key)))
                  .map(FlowOutput::key)
                  .toList());
      entities.add(
          new RunRecord.Entity(
              key,
              status,
              source.rows(),
              result.duration().toMillis(),
              source.before(),
              source.after(),
              source.goal(),
              source.caughtUp(),
              lag(source),
              sinks,
              errors));
    }
    // So that a long run shows what it has done, and keeps that if it is killed.
    if (Duration.between(saved, Instant.now()).compareTo(PAUSE) > 0) {
      save(null);
    }
  }

  /**
   * How far the watermark is behind the clock. A log that was read to its end is as old as that
   * read.
   */
  private @Nullable Long lag(FlowOutcome.SourceOutcome source) {
    CursorValue watermark = source.after();
    if (watermark != null && watermark.type().isLogPosition()) {
      return source.caughtUp()
          ? (Long) Duration.between(run.startedAt(), Instant.now()).toSeconds()
          : null;
    }
    return watermark == null || watermark.type().isNumber()
        ? null
        : DateTimes.parse(watermark.toString())
            .map(
                moment ->
                    Math.max(
                        0,
                        Duration.between(
                                moment.local().toInstant(ZoneOffset.UTC),
                                backends.clock().instant())
                            .toSeconds()))
            .orElse(null);
  }

  /** Saves the run as far as it has come. {@code exitCode} is null until it has ended. */
  public void save(@Nullable Integer exitCode) {
    try (StateStore store = backends.state()) {
      saved = Instant.now();
      if (isKept || (exitCode != null && exitCode == 0)) {
        new RunHistory(store)
            .save(
                new RunRecord(
                    RunRecord.FORMAT,
                    run.id(),
                    run.startedAt().toString(),
                    Duration.between(run.startedAt(), Instant.now()).toMillis(),
                    exitCode,
                    entities));
      }
    } catch (TidemarkException e) {
      // State that cannot be used fails each entity, which says so itself.
      isKept = false;
      if (exitCode != null && exitCode == 0) {
        listener.warn(
            new Problem(
                ErrorCode.NOT_RECORDED,
                "the run is not in the history: " + e.problem().what(),
                e.problem().fix()));
      }
    }
  }
}
