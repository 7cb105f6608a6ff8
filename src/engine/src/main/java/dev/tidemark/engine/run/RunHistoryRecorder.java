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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the outcomes of a run's flows, and saves them in the run history. */
public final class RunHistoryRecorder {
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final RunIdentity run;
  private final Backends backends;
  private final ProgressListener listener;
  private final List<RunRecord.Entity> entities = new ArrayList<>();
  private final @Nullable RunHistoryFolder folder;

  /** The entities of the flow that is still loading slices. */
  private List<RunRecord.Entity> running = List.of();

  private boolean isSaved;
  private boolean isStoreUsable = true;
  private Instant saved = Instant.now();

  public RunHistoryRecorder(RunIdentity run, Backends backends, ProgressListener listener) {
    this(run, backends, listener, null);
  }

  /**
   * With a folder, a short run is saved only at its end, and perhaps in the record of an earlier
   * run.
   */
  public RunHistoryRecorder(
      RunIdentity run,
      Backends backends,
      ProgressListener listener,
      @Nullable RunHistoryFolder folder) {
    this.folder = folder;
    this.run = run;
    this.backends = backends;
    this.listener = listener;
  }

  public void add(FlowOutcome result) {
    addAll(entitiesOf(result));
    running = List.of();
    // Save now and then, so that the history shows a long run's progress even if it is killed.
    if (Duration.between(saved, Instant.now()).compareTo(PAUSE) > 0) {
      save(null);
    }
  }

  /** Shows how far a backfill has come, after one of its commits. */
  public void showProgress(FlowOutcome sofar) {
    boolean isFirst = running.isEmpty();
    running = entitiesOf(sofar, "running");
    if (isFirst || Duration.between(saved, Instant.now()).compareTo(PAUSE) > 0) {
      save(null);
    }
  }

  /** Adds an entity that failed before it had a flow. */
  public void addFailure(String key, Problem problem) {
    List<RunRecord.Fault> errors =
        List.of(new RunRecord.Fault(problem.code().id(), problem.message()));
    entities.add(
        new RunRecord.Entity(
            key, "failed", 0, 0, null, null, null, null, false, null, Map.of(), errors, null));
  }

  void addAll(List<RunRecord.Entity> more) {
    entities.addAll(more);
  }

  List<RunRecord.Entity> entitiesOf(FlowOutcome result) {
    return entitiesOf(result, "success");
  }

  private List<RunRecord.Entity> entitiesOf(FlowOutcome result, String statusWithoutError) {
    Flow flow = result.flow();
    List<RunRecord.Entity> records = new ArrayList<>();
    List<RunRecord.Fault> errors =
        result.errors().stream()
            .map(problem -> new RunRecord.Fault(problem.code().id(), problem.message()))
            .toList();
    boolean isBusy =
        result.failure() != null && result.failure().problem().code() == ErrorCode.BUSY;
    String status = isBusy ? "busy" : errors.isEmpty() ? statusWithoutError : "failed";
    for (String key : flow.keys()) {
      FlowOutcome.SourceOutcome source =
          result.sources().getOrDefault(key, FlowOutcome.SourceOutcome.NONE);
      Map<String, RowCounts> sinks = new TreeMap<>();
      for (FlowOutput output : flow.outputs()) {
        boolean reads = output.query().sources().stream().anyMatch(s -> s.toString().equals(key));
        RowCounts counts = result.sinks().get(output.key());
        if (counts != null && (reads || flow.inputs().isEmpty())) {
          sinks.put(output.key(), counts);
        }
      }
      records.add(
          new RunRecord.Entity(
              key,
              status,
              source.rows(),
              result.duration().toMillis(),
              source.before(),
              source.after(),
              source.caughtUp() ? null : source.start(),
              source.goal(),
              source.caughtUp() || flow.inputs().isEmpty(),
              lag(source),
              sinks,
              errors,
              null));
    }
    return records;
  }

  /** Seconds from the watermark to now. For a log that was read to its end, the run's age. */
  private @Nullable Long lag(FlowOutcome.SourceOutcome source) {
    CursorValue watermark = source.after();
    if (watermark != null && watermark.type().isLogPosition()) {
      return source.caughtUp()
          ? (Long) Duration.between(run.startedAt(), Instant.now()).toSeconds()
          : null;
    }
    if (watermark == null || watermark.type().isNumber()) {
      return null;
    }
    return DateTimes.parse(watermark.toString())
        .map(moment -> moment.local().toInstant(ZoneOffset.UTC))
        .map(time -> Math.max(0, Duration.between(time, backends.clock().instant()).toSeconds()))
        .orElse(null);
  }

  /** The run so far, by itself. */
  public RunRecord record(@Nullable Integer exitCode) {
    long millis = Duration.between(run.startedAt(), Instant.now()).toMillis();
    List<RunRecord.Entity> all = Stream.concat(entities.stream(), running.stream()).toList();
    return new RunRecord(
        RunRecord.FORMAT, run.id(), run.startedAt().toString(), millis, exitCode, all);
  }

  /** Saves that the run has begun, unless it is one of a series. */
  public void begin() {
    if (folder == null) {
      save(null);
    }
  }

  /** Saves the run so far. {@code exitCode} is null until the run has ended. */
  public void save(@Nullable Integer exitCode) {
    try (StateStore store = backends.state()) {
      saved = Instant.now();
      if (isStoreUsable || (exitCode != null && exitCode == 0)) {
        RunRecord own = record(exitCode);
        new RunHistory(store)
            .save(folder == null || exitCode == null ? own : folder.fold(own, isSaved));
        isSaved = true;
      }
    } catch (TidemarkException e) {
      // If state is unusable, each entity already reports that error. Warn only after a success.
      isStoreUsable = false;
      if (exitCode != null && exitCode == 0) {
        String what = "the run is not in the history: " + e.problem().what();
        listener.warn(new Problem(ErrorCode.NOT_RECORDED, what, e.problem().fix()));
      }
    }
  }
}
