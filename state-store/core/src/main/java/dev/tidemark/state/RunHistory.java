package dev.tidemark.state;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Keeps recent runs as notes in a state store: one note for each run, and a list of days. */
public record RunHistory(StateStore store) {
  public static final int DAYS_KEPT = 90;

  private static final String DAYS = ".runs";
  private static final String KEPT = "kept";

  /** Saves or replaces a run. The first run of a day also removes the days that are too old. */
  public void save(RunRecord run) {
    LocalDate day = LocalDate.ofInstant(Instant.parse(run.startedAt()), ZoneOffset.UTC);
    Map<String, String> days = store.notes(DAYS);
    if (!KEPT.equals(days.get(day.toString()))) {
      store.putNote(DAYS, day.toString(), KEPT);
      for (String old : kept(days).toList()) {
        if (LocalDate.parse(old).plusDays(DAYS_KEPT).isBefore(day)) {
          store.deleteNotes(DAYS + "." + old);
          store.putNote(DAYS, old, "removed");
        }
      }
    }
    store.putNote(DAYS + "." + day, run.id(), StateJson.write(run));
  }

  private static Stream<String> kept(Map<String, String> days) {
    return days.keySet().stream().filter(day -> KEPT.equals(days.get(day)));
  }

  public Optional<RunRecord> find(String id, Instant startedAt) {
    LocalDate day = LocalDate.ofInstant(startedAt, ZoneOffset.UTC);
    return Optional.ofNullable(store.notes(DAYS + "." + day).get(id)).map(RunHistory::read);
  }

  /** Newest first. */
  public List<RunRecord> latest(int limit) {
    List<RunRecord> runs = new ArrayList<>();
    for (String day : kept(store.notes(DAYS)).sorted(Comparator.reverseOrder()).toList()) {
      if (runs.size() < limit) {
        new TreeMap<>(store.notes(DAYS + "." + day))
            .descendingMap().values().stream()
                .limit(limit - runs.size())
                .map(RunHistory::read)
                .forEach(runs::add);
      }
    }
    return runs;
  }

  private static RunRecord read(String json) {
    String what = "the history of runs";
    StateJson.requireKnownFormat(json, RunRecord.FORMAT, what);
    return StateJson.read(json, RunRecord.class, what);
  }
}
