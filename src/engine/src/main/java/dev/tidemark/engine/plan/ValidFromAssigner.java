package dev.tidemark.engine.plan;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeKind;
import java.io.Serializable;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * Derives the start time of each {@code scd2} version from the row's cursor.
 *
 * @param column the output column that holds the cursor
 * @param run the time to use if the cursor is NULL, infinite or far in the future. No later version
 *     could follow a version with such a time.
 */
public record ValidFromAssigner(String column, Cursor cursor, Instant run) implements Serializable {
  /** More than any time zone is ahead of UTC. */
  private static final long MOST_AHEAD = DateTimes.MICROS_PER_DAY;

  private static final long LAST_DAY = Long.MAX_VALUE / DateTimes.MICROS_PER_DAY - 2;

  Vector of(Batch output) {
    Vector values = output.vector(output.schema().indexOf(column));
    Vector times = new Vector(ChangeKind.TIME.type());
    Cursor.Reader reader = cursor.reader();
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, run);
    for (int row = 0; row < values.size(); row++) {
      CursorValue value = values.isNull(row) ? null : reader.read(values, row);
      long micros = value == null || value.isInfinite() ? now : micros(value);
      times.addLong(micros > now + MOST_AHEAD ? now : micros);
    }
    return times;
  }

  /** A value without a zone is in the cursor's zone, or else in UTC. Text is already converted. */
  private long micros(CursorValue value) {
    CursorType type = cursor.type();
    long micros =
        type == CursorType.DATE
            ? Math.min(value.number().longValue(), LAST_DAY) * DateTimes.MICROS_PER_DAY
            : value.number().setScale(0, RoundingMode.FLOOR).longValue();
    ZoneId zone = cursor.zone();
    if (zone == null || type.isZoned() || type == CursorType.TEXT) {
      return micros;
    }
    LocalDateTime local =
        LocalDateTime.ofEpochSecond(Math.floorDiv(micros, 1_000_000), 0, ZoneOffset.UTC);
    return micros - TimeUnit.SECONDS.toMicros(zone.getRules().getOffset(local).getTotalSeconds());
  }
}
