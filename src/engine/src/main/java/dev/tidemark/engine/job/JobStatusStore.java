package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One job's notes in the state store: its report, each worker's progress, and a request to stop.
 */
public record JobStatusStore(Backends backends, String key, String prefix) {
  private static final String REPORT = "report";
  private static final String STOP = "stop";
  private static final String WORKER = "worker ";

  /**
   * The first report stands, since a step that is repeated knows less than it did the first time.
   */
  public void report(JobReport report) {
    try (StateStore store = backends.state()) {
      if (!store.notes(key).containsKey(prefix + REPORT)) {
        store.putNote(key, prefix + REPORT, StateJson.write(report));
      }
    }
  }

  public Optional<JobReport> report() {
    return Optional.ofNullable(all().get(prefix + REPORT))
        .map(json -> StateJson.read(json, JobReport.class, "a job's report"));
  }

  /** Leaves a worker's progress, and says whether the job is asked to stop. */
  boolean post(String worker, RemoteProgressPublisher.Status status) {
    try (StateStore store = backends.state()) {
      store.putNote(key, prefix + WORKER + worker, StateJson.write(status));
      return store.notes(key).containsKey(prefix + STOP);
    }
  }

  /** Each worker's progress, by its name. */
  Map<String, RemoteProgressPublisher.Status> progress() {
    Map<String, RemoteProgressPublisher.Status> workers = new TreeMap<>();
    all()
        .forEach(
            (name, json) -> {
              if (name.startsWith(prefix + WORKER)) {
                workers.put(
                    name.substring((prefix + WORKER).length()),
                    StateJson.read(
                        json, RemoteProgressPublisher.Status.class, "a worker's progress"));
              }
            });
    return workers;
  }

  void stop() {
    try (StateStore store = backends.state()) {
      store.putNote(key, prefix + STOP, "");
    }
  }

  private Map<String, String> all() {
    try (StateStore store = backends.state()) {
      return store.notes(key);
    }
  }
}
