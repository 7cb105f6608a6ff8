package dev.tidemark.connectors.text;

import dev.tidemark.spi.batch.DateTimes;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Parses only the dates and times that programs write, such as 2024-01-31 or 2024-01-31
 * 09:05:00.25+01:00, and much faster than {@link TimestampParser}. It agrees with that parser on
 * every text that it accepts.
 */
final class IsoTimestampParser {
  private static final int DATE_LENGTH = "2024-01-31".length();
  private static final int TIME_LENGTH = " 09:05:00".length();
  private static final int MAX_OFFSET_HOURS = 17;
  private static final int[] MICROS_OF_DIGIT = {100_000, 10_000, 1000, 100, 10, 1};

  /** The number of a month since the year 0, and the days from 1970 to its start and to its end. */
  private record Month(int number, long first, long next) {}

  private final @Nullable Month[] months = new Month[64];
  private long days;
  private long micros;
  private boolean timed;
  private boolean zoned;

  boolean scan(byte[] bytes, int from, int to) {
    timed = to - from > DATE_LENGTH;
    zoned = false;
    micros = 0;
    return to - from >= (timed ? DATE_LENGTH + TIME_LENGTH : DATE_LENGTH)
        && date(bytes, from)
        && (!timed || time(bytes, from + DATE_LENGTH, to));
  }

  private boolean date(byte[] bytes, int at) {
    int century = pair(bytes, at);
    int year = pair(bytes, at + 2);
    int month = pair(bytes, at + 5);
    int day = pair(bytes, at + 8);
    if ((century | year) < 0
        || month < 1
        || month > 12
        || day < 1
        || bytes[at + 4] != '-'
        || bytes[at + 7] != '-') {
      return false;
    }
    int number = (century * 100 + year) * 12 + month;
    Month known = months[number & (months.length - 1)];
    if (known == null || known.number != number) {
      LocalDate first = LocalDate.of(century * 100 + year, month, 1);
      known = new Month(number, first.toEpochDay(), first.plusMonths(1).toEpochDay());
      months[number & (months.length - 1)] = known;
    }
    days = known.first + day - 1;
    return days < known.next;
  }

  private boolean time(byte[] bytes, int start, int to) {
    int hour = pair(bytes, start + 1);
    int minute = pair(bytes, start + 4);
    int second = pair(bytes, start + 7);
    if ((hour | minute | second) < 0
        || hour > 23
        || minute > 59
        || second > 59
        || (bytes[start] != ' ' && bytes[start] != 'T')
        || bytes[start + 3] != ':'
        || bytes[start + 6] != ':') {
      return false;
    }
    int at = start + TIME_LENGTH;
    int fraction = 0;
    if (at < to && bytes[at] == '.') {
      int first = ++at;
      for (;
          at < to && at - first < MICROS_OF_DIGIT.length && bytes[at] >= '0' && bytes[at] <= '9';
          at++) {
        fraction += (bytes[at] - '0') * MICROS_OF_DIGIT[at - first];
      }
      if (at == first) {
        return false;
      }
    }
    micros = (hour * 3600 + minute * 60 + second) * 1_000_000L + fraction;
    zoned = at < to;
    return !zoned || (bytes[at] == 'Z' && at + 1 == to) || offset(bytes, at, to);
  }

  private boolean offset(byte[] bytes, int at, int to) {
    boolean hasMinutes = to - at == "+01:00".length() && bytes[at + 3] == ':';
    if ((!hasMinutes && to - at != "+01".length()) || (bytes[at] != '+' && bytes[at] != '-')) {
      return false;
    }
    int hours = pair(bytes, at + 1);
    int minutes = hasMinutes ? pair(bytes, at + 4) : 0;
    micros += (bytes[at] == '+' ? -60_000_000L : 60_000_000L) * (hours * 60 + minutes);
    return (hours | minutes) >= 0 && hours <= MAX_OFFSET_HOURS && minutes <= 59;
  }

  /** The value of two digits, or a negative number. */
  private static int pair(byte[] bytes, int at) {
    int tens = bytes[at] - '0';
    int ones = bytes[at + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  long days() {
    return days;
  }

  /** The microseconds since 1970. A time with no offset counts as UTC. */
  long micros() {
    return days * DateTimes.MICROS_PER_DAY + micros;
  }

  boolean isTimed() {
    return timed;
  }

  boolean isZoned() {
    return zoned;
  }
}
