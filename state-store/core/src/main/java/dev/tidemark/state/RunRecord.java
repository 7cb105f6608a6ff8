package dev.tidemark.state;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.CursorValue;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one run did. This record is stored.
 *
 * @param exitCode null if it has not ended, or was killed
 */
public record RunRecord(
    int format,
    String id,
    String startedAt,
    long durationMs,
    @Nullable Integer exitCode,
    List<Entity> entities) {
  public static final int FORMAT = 1;

  /**
   * What the run did to one entity.
   *
   * @param status success, failed or busy; or running, while it has slices left to load
   * @param start where the first slice of a backfill ended; null if the entity is caught up
   * @param goal the highest cursor that there was to load
   * @param lagSeconds how far the watermark was behind the clock, if it is a time
   * @param lastRunAt when the last of several runs began, if they share this record
   */
  public record Entity(
      String key,
      String status,
      long rows,
      long durationMs,
      @Nullable CursorValue before,
      @Nullable CursorValue after,
      @Nullable CursorValue start,
      @Nullable CursorValue goal,
      boolean caughtUp,
      @Nullable Long lagSeconds,
      Map<String, RowCounts> sinks,
      List<Fault> errors,
      @Nullable String lastRunAt) {
    public boolean hasWritten() {
      return sinks.values().stream()
          .anyMatch(counts -> counts.inserted() + counts.updated() + counts.deleted() > 0);
    }

    /** Adds a later run of the same entity, which began at {@code startedAt}. */
    public Entity plus(Entity later, String startedAt) {
      Map<String, RowCounts> sums = new TreeMap<>(sinks);
      later.sinks.forEach((sink, counts) -> sums.merge(sink, counts, RowCounts::plus));
      return new Entity(
          key,
          later.status,
          rows + later.rows,
          durationMs + (later.rows > 0 ? later.durationMs : 0),
          before,
          later.after,
          start == null ? later.start : start,
          later.goal,
          later.caughtUp,
          later.lagSeconds,
          sums,
          later.errors,
          startedAt);
    }
  }

  /** An error that the run reported. */
  public record Fault(String code, String message) {}

  /** One of success, failed and unfinished. */
  public String status() {
    return exitCode == null ? "unfinished" : exitCode == 0 ? "success" : "failed";
  }

  /** When an entity of this record last ran. */
  public Instant lastRunOf(Entity entity) {
    return Instant.parse(requireNonNullElse(entity.lastRunAt(), startedAt));
  }

  /**
   * The time up to which an entity's sinks have all the rows of its source, if this record shows
   * it. The entity's <em>lag</em> is the time since then.
   */
  public Optional<Instant> completeUpTo(Entity entity) {
    if (entity.status().equals("success") && entity.caughtUp()) {
      return Optional.of(lastRunOf(entity));
    }
    return Optional.ofNullable(entity.after())
        .filter(watermark -> !watermark.type().isNumber() && !watermark.type().isLogPosition())
        .flatMap(watermark -> DateTimes.parse(watermark.toString()))
        .map(moment -> moment.local().toInstant(ZoneOffset.UTC))
        .filter(time -> time.isBefore(lastRunOf(entity)));
  }
}
