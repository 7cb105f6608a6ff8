package dev.tidemark.spi.batch;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and times as numbers and as ISO text, on the proleptic Gregorian calendar. */
public final class DateTimes {
  public static final long INFINITE_DAYS = Integer.MAX_VALUE;
  public static final long INFINITE_MICROS = Long.MAX_VALUE;
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1000;
  private static final Pattern ISO =
      Pattern.compile(
          "([+-]?\\d{4,6})-(\\d\\d)-(\\d\\d)(?:[T"
              + " ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?"
              + " ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?)?",
          Pattern.CASE_INSENSITIVE);

  /**
   * A date and time as it was written.
   *
   * @param offset null if the text gave none
   */
  public record Parsed(LocalDateTime local, boolean hasTime, @Nullable ZoneOffset offset) {
    public boolean fitsMicros() {
      return local.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MICRO == 0;
    }

    /** Microseconds since 1970, taking a missing offset as UTC. */
    public long micros() {
      long seconds = local.toEpochSecond(offset == null ? ZoneOffset.UTC : offset);
      return Math.addExact(
          Math.multiplyExact(seconds, MICROS_PER_SECOND), local.get(ChronoField.MICRO_OF_SECOND));
    }
  }

  private DateTimes() {}

  /** Reads an ISO date, or a date and time with a T or a space between them. */
  public static Optional<Parsed> parse(String text) {
    Matcher iso = ISO.matcher(text);
    if (!iso.matches()) {
      return Optional.empty();
    }
    try {
      int nanos =
          iso.group(7) == null ? 0 : Integer.parseInt((iso.group(7) + "00000000").substring(0, 9));
      LocalDateTime local =
          LocalDateTime.of(
              field(iso, 1),
              field(iso, 2),
              field(iso, 3),
              field(iso, 4),
              field(iso, 5),
              field(iso, 6),
              nanos);
      String zone = iso.group(8);
      ZoneOffset offset =
          zone == null
              ? null
              : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone);
      return Optional.of(new Parsed(local, iso.group(4) != null, offset));
    } catch (DateTimeException noSuchDay) {
      return Optional.empty();
    }
  }

  private static int field(Matcher iso, int group) {
    return iso.group(group) == null ? 0 : Integer.parseInt(iso.group(group));
  }

  /** Reads text in a {@code java.time} pattern that has at least a date. */
  public static Optional<Parsed> parse(String text, DateTimeFormatter format) {
    try {
      TemporalAccessor parsed = format.parse(text);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      LocalDateTime local = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
      ZoneId zone = parsed.query(TemporalQueries.zone());
      ZoneOffset offset = parsed.query(TemporalQueries.offset());
      if (time == null
          && Stream.of(ChronoField.HOUR_OF_AMPM, ChronoField.MINUTE_OF_HOUR)
              .anyMatch(parsed::isSupported)) {
        return Optional
            .empty(); // A 12-hour time with no AM or PM would otherwise read as midnight.
      }
      return Optional.of(
          new Parsed(
              local,
              time != null,
              offset != null || zone == null ? offset : zone.getRules().getOffset(local)));
    } catch (DateTimeException unfit) {
      return Optional.empty();
    }
  }

  /** A strict, English formatter for a {@code java.time} pattern, if the pattern is valid. */
  public static Optional<DateTimeFormatter> format(String pattern) {
    try {
      DateTimeFormatterBuilder format =
          new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
      if (pattern.contains("y")) {
        format.parseDefaulting(ChronoField.ERA, 1);
      }
      return Optional.of(
          format.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  public static String date(long days) {
    return Math.abs(days) == INFINITE_DAYS ? infinity(days) : LocalDate.ofEpochDay(days).toString();
  }

  /** {@code HH:mm:ss}, then six digits if there is a fraction. The end of the day is 24:00:00. */
  public static String time(long micros) {
    long seconds = micros / MICROS_PER_SECOND;
    long fraction = micros % MICROS_PER_SECOND;
    String whole =
        twoDigits(seconds / 3600)
            + ":"
            + twoDigits(seconds / 60 % 60)
            + ":"
            + twoDigits(seconds % 60);
    return fraction == 0
        ? whole
        : whole + "." + Long.toString(MICROS_PER_SECOND + fraction).substring(1);
  }

  public static String timestamp(long micros, char separator, boolean zoned) {
    if (Math.abs(micros) == INFINITE_MICROS) {
      return infinity(micros);
    }
    return date(Math.floorDiv(micros, MICROS_PER_DAY))
        + separator
        + time(Math.floorMod(micros, MICROS_PER_DAY))
        + (zoned ? "+00:00" : "");
  }

  private static String twoDigits(long value) {
    return value < 10 ? "0" + value : Long.toString(value);
  }

  private static String infinity(long sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }
}
