package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job's report, its workers' progress and claims, and any stop request as notes in state.
 */
public record JobStatusStore(Backends backends, String key, String prefix) {
  private static final String REPORT = "report";
  private static final String STOP = "stop";
  private static final String WORKER = "worker ";

  /** The total progress of one worker in a job. The maps are by entity. */
  record WorkerStatus(
      Map<String, Long> rows,
      Map<String, Long> expected,
      List<Problem> warnings,
      int splits,
      @Nullable String publishing) {}

  /** The key of all the notes of a detached run. */
  public static String keyOfDetached(RunIdentity run) {
    return ".detached." + run.id();
  }

  /** Stores a value as JSON, in place of any earlier value of that name. */
  public void put(String name, Object value) {
    backends.putNote(key, prefix + name, StateJson.write(value));
  }

  /** Reads the values whose names start with a text, by the rest of their names. */
  public <T> Map<String, T> startingWith(String start, Class<T> type) {
    Map<String, T> values = new TreeMap<>();
    for (Map.Entry<String, String> note : backends.readNotes(key).entrySet()) {
      if (note.getKey().startsWith(prefix + start)) {
        values.put(
            note.getKey().substring((prefix + start).length()),
            StateJson.read(note.getValue(), type, "the status of a job"));
      }
    }
    return values;
  }

  /** Stores the first report only, because a repeated step knows less than the first attempt. */
  public void report(JobReport report) {
    try (StateStore store = backends.state()) {
      if (!store.notes(key).containsKey(prefix + REPORT)) {
        store.putNote(key, prefix + REPORT, StateJson.write(report));
      }
    }
  }

  public Optional<JobReport> report() {
    return Optional.ofNullable(backends.readNotes(key).get(prefix + REPORT))
        .map(json -> StateJson.read(json, JobReport.class, "a job's report"));
  }

  /** Stores a worker's progress, and returns whether the job was asked to stop. */
  boolean post(String worker, WorkerStatus status) {
    try (StateStore store = backends.state()) {
      store.putNote(key, prefix + WORKER + worker, StateJson.write(status));
      return store.notes(key).containsKey(prefix + STOP);
    }
  }

  /** Reads the progress of each worker, by worker name. */
  Map<String, WorkerStatus> progress() {
    return startingWith(WORKER, WorkerStatus.class);
  }

  void stop() {
    backends.putNote(key, prefix + STOP, "");
  }
}
