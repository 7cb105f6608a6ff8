package dev.tidemark.engine.cursor;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.Collections;
import java.util.List;

/**
 * The current time, expressed as cursor values.
 *
 * @param now the time in the cursor's zone, or else in the source's zone
 * @param latest the highest value that is not in the future
 * @param earliest the lowest value that a row written from now on could get
 */
record SourceClock(CursorValue now, CursorValue latest, CursorValue earliest) {
  private static final ZoneOffset FURTHEST_AHEAD = ZoneOffset.ofHours(14);

  /** {@code zoned} says whether the cursor's values carry their own offset. */
  static SourceClock of(Cursor cursor, ZonedDateTime clock, boolean zoned) {
    CursorType type = cursor.type();
    ZoneId zone = cursor.zone();
    if (zoned || (type == CursorType.TEXT && zone != null)) {
      CursorValue instant = at(type, clock.withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime());
      return new SourceClock(instant, instant, instant);
    }
    if (zone == null) {
      // The zone is unknown. The values are probably in the source's zone or in UTC.
      CursorValue inUtc = earliest(type, clock.withZoneSameInstant(ZoneOffset.UTC));
      CursorValue earliest = Collections.min(List.of(earliest(type, clock), inUtc));
      CursorValue latest = at(type, clock.withZoneSameInstant(FURTHEST_AHEAD).toLocalDateTime());
      return new SourceClock(at(type, clock.toLocalDateTime()), latest, earliest);
    }
    ZonedDateTime there = clock.withZoneSameInstant(zone);
    CursorValue local = at(type, there.toLocalDateTime());
    return new SourceClock(local, local, earliest(type, there));
  }

  /** Before daylight saving time ends and an hour repeats, later rows can get lower values. */
  private static CursorValue earliest(CursorType type, ZonedDateTime now) {
    ZoneOffsetTransition change = now.getZone().getRules().getTransition(now.toLocalDateTime());
    if (change != null && change.getInstant().isAfter(now.toInstant())) {
      return at(type, change.getDateTimeAfter());
    }
    return at(type, now.toLocalDateTime());
  }

  private static CursorValue at(CursorType type, LocalDateTime local) {
    return type.at(new DateTimes.Parsed(local, true, null), ZoneOffset.UTC);
  }
}
