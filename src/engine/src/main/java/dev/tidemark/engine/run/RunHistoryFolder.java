package dev.tidemark.engine.run;

import dev.tidemark.state.RunRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a series of runs from flooding the history, by adding a run to the record of the runs
 * before it. A run that fails or recovers always starts a new record.
 */
public final class RunHistoryFolder {
  /** For how long runs with nothing new share a record. */
  private static final Duration IDLE_PERIOD = Duration.ofHours(1);

  /** Runs that write share a record for this long, once the last hour has had many records. */
  private static final Duration BUSY_PERIOD = Duration.ofMinutes(5);

  private static final int MANY_RECORDS = 20;

  private final Deque<Instant> recentStarts = new ArrayDeque<>();
  private final Map<String, String> outcomes = new HashMap<>();
  private @Nullable RunRecord current;

  /**
   * Returns the record to save for a run that has ended.
   *
   * @param isSaved whether the run has a record already, because it took long
   */
  public RunRecord fold(RunRecord run, boolean isSaved) {
    Instant start = Instant.parse(run.startedAt());
    recentStarts.removeIf(earlier -> earlier.plus(IDLE_PERIOD).isBefore(start));
    boolean isNews = isSaved;
    for (RunRecord.Entity entity : run.entities()) {
      String outcome =
          entity.status() + entity.errors().stream().map(RunRecord.Fault::code).toList();
      isNews |= !outcome.equals(outcomes.put(entity.key(), outcome));
    }
    boolean hasWritten = run.entities().stream().anyMatch(RunRecord.Entity::hasWritten);
    Duration period =
        !hasWritten
            ? IDLE_PERIOD
            : recentStarts.size() < MANY_RECORDS ? Duration.ZERO : BUSY_PERIOD;
    if (current == null
        || isNews
        || !Instant.parse(current.startedAt()).plus(period).isAfter(start)) {
      recentStarts.add(start);
      current = run;
    } else {
      current = sum(current, run, hasWritten);
    }
    return current;
  }

  private static RunRecord sum(RunRecord earlier, RunRecord later, boolean hasWritten) {
    Map<String, RunRecord.Entity> entities = new LinkedHashMap<>();
    earlier.entities().forEach(entity -> entities.put(entity.key(), entity));
    for (RunRecord.Entity entity : later.entities()) {
      RunRecord.Entity before = entities.get(entity.key());
      entities.put(entity.key(), before == null ? entity : before.plus(entity, later.startedAt()));
    }
    return new RunRecord(
        earlier.format(),
        earlier.id(),
        earlier.startedAt(),
        earlier.durationMs() + (hasWritten ? later.durationMs() : 0),
        Objects.equals(earlier.exitCode(), 0) ? later.exitCode() : earlier.exitCode(),
        List.copyOf(entities.values()));
  }
}
