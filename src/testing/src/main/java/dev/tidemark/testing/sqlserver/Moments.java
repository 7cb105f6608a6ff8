package dev.tidemark.testing.sqlserver;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and times. A {@code datetime} is held where it really lies, on a grid of 1/300 s. */
final class Moments {
  static final LocalDate BASE = LocalDate.of(1900, 1, 1);
  static final long NANOS = 1_000_000_000;

  private static final Pattern TEXT =
      Pattern.compile(
          "(?:(\\d{4})-?(\\d\\d)-?(\\d\\d))?[T ]?(\\d\\d:\\d\\d(?::\\d\\d(?:\\.(\\d{1,9}))?)?)?"
              + " ?(Z|[+-]\\d\\d:\\d\\d)?");

  private Moments() {}

  static boolean isTemporal(SqlType type) {
    return type.family().compareTo(SqlType.Family.DATE) >= 0;
  }

  static Object convert(Object value, SqlType to) {
    OffsetDateTime moment = value instanceof String text ? parse(text, to) : widen(value);
    if (!to.is("date")) {
      long nanos = moment.toLocalTime().toNanoOfDay();
      long unit = to.is("smalldatetime") ? 60 * NANOS : unit(to.scale());
      long rounded =
          to.is("datetime") ? nanosOfTicks(ticks(nanos)) : (nanos + unit / 2) / unit * unit;
      moment = moment.plusNanos(rounded - nanos);
    }
    int year = moment.getYear();
    int utc = moment.withOffsetSameInstant(ZoneOffset.UTC).getYear();
    if (year < (to.is("datetime") ? 1753 : to.is("smalldatetime") ? 1900 : 1)
        || year > (to.is("smalldatetime") ? 2079 : 9999)
        || utc < 1
        || utc > 9999) {
      throw new SqlError(
          242,
          "The conversion to a " + to.name() + " data type resulted in an out-of-range value.");
    }
    return switch (to.family()) {
      case DATE -> moment.toLocalDate();
      case TIME -> moment.toLocalTime();
      case MOMENT -> moment.toLocalDateTime();
      default -> moment;
    };
  }

  /** The nanoseconds in the last digit of a scale. */
  static long unit(int scale) {
    return BigInteger.TEN.pow(9 - scale).longValue();
  }

  static long ticks(long nanos) {
    return (nanos * 3 + 5_000_000) / 10_000_000;
  }

  static long nanosOfTicks(long ticks) {
    return (ticks * 10_000_000 + 1) / 3;
  }

  static OffsetDateTime widen(Object value) {
    if (value instanceof LocalDate date) {
      return date.atStartOfDay().atOffset(ZoneOffset.UTC);
    }
    if (value instanceof LocalTime time) {
      return BASE.atTime(time).atOffset(ZoneOffset.UTC);
    }
    return value instanceof LocalDateTime local
        ? local.atOffset(ZoneOffset.UTC)
        : (OffsetDateTime) value;
  }

  private static OffsetDateTime parse(String text, SqlType to) {
    Matcher parts = TEXT.matcher(text.strip());
    SqlError failed =
        new SqlError(
            241, "Conversion failed when converting date and/or time from character string.");
    if (!parts.matches()
        || (to.is("datetime", "smalldatetime")
            && (parts.group(6) != null || requireNonNullElse(parts.group(5), "").length() > 3))) {
      throw failed;
    }
    try {
      return OffsetDateTime.of(
          parts.group(1) == null
              ? BASE
              : LocalDate.parse(parts.group(1) + "-" + parts.group(2) + "-" + parts.group(3)),
          LocalTime.parse(requireNonNullElse(parts.group(4), "00:00")),
          ZoneOffset.of(requireNonNullElse(parts.group(6), "Z")));
    } catch (DateTimeException e) {
      throw failed;
    }
  }

  static String text(Object value, SqlType type, int style) {
    boolean old = type.is("datetime", "smalldatetime");
    OffsetDateTime moment = widen(value).plusNanos(old ? 500_000 : 0);
    int digits = old ? 3 : type.scale();
    boolean iso = style == 126 || style == 127;
    String clock =
        "HH:mm:ss"
            + (digits == 0
                    || (iso
                        && moment
                            .truncatedTo(ChronoUnit.SECONDS)
                            .isAfter(widen(value).minusNanos(1)))
                ? ""
                : "." + "S".repeat(digits));
    String pattern =
        switch (type.family()) {
          case DATE -> "uuuu-MM-dd";
          case TIME -> clock;
          case MOMENT ->
              old && style == 0
                  ? "MMM ppd uuuu pph:mma"
                  : "uuuu-MM-dd" + (iso ? "'T'" : " ") + clock;
          default -> iso ? "uuuu-MM-dd'T'" + clock + "xxx" : "uuuu-MM-dd " + clock + " xxx";
        };
    return DateTimeFormatter.ofPattern(pattern, Locale.US).format(moment);
  }
}
