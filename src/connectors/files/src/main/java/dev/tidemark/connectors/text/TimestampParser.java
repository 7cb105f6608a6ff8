package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.DateTimes;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Parses dates and timestamps in common formats, such as 31 Jan 2024 or 1/31/2024 9:05 PM. The year
 * must have four digits. The getters describe the last parsed value.
 */
final class TimestampParser {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int SHORTEST = "1/2/24".length();
  private static final int LONGEST = 64;

  private final List<DateTimeFormatter> formats;
  private final FormatChoice givenOrder;
  private byte[] data = new byte[0];
  private int at;
  private int to;

  /** The number of digits in the last part that was read, or 0 for the name of a month. */
  private int width;

  private int year;
  private int month;
  private int day;
  private boolean swappable;
  private boolean standard;
  private boolean centuryless;
  private char separator;
  private boolean timed;
  private long micros;
  private boolean zoned;
  private int offsetSeconds;

  /** The patterns are tried first. Their order of day and month applies to other formats too. */
  TimestampParser(List<String> patterns) {
    formats = patterns.stream().map(pattern -> DateTimes.format(pattern).orElseThrow()).toList();
    givenOrder =
        patterns.stream()
            .map(TimestampParser::orderOf)
            .reduce(FormatChoice.NONE, FormatChoice::and);
  }

  boolean hasPatterns() {
    return !formats.isEmpty();
  }

  private static FormatChoice orderOf(String pattern) {
    if (pattern.matches("d{1,2}\\W*M{1,2}[^M].*")) {
      return FormatChoice.USUAL;
    }
    return pattern.matches("M{1,2}\\W*d.*") ? FormatChoice.OTHER : FormatChoice.NONE;
  }

  /** Parses the bytes, and returns whether they are a date with the day or the month first. */
  boolean scan(byte[] bytes, int from, int end) {
    data = bytes;
    at = from;
    to = end;
    centuryless = false;
    for (DateTimeFormatter format : formats) {
      String text = new String(bytes, from, end - from, UTF_8);
      ParsePosition reached = new ParsePosition(0);
      // Unlike parse, this fails without an exception.
      boolean matches =
          format.parseUnresolved(text, reached) != null && reached.getIndex() == text.length();
      if (matches && take(DateTimes.parse(text, format))) {
        return true;
      }
    }
    if (end - from < SHORTEST || end - from > LONGEST) {
      return false;
    }
    if (bytes[from] == '+' || bytes[from] == '-') {
      return take(DateTimes.parse(new String(bytes, from, end - from, UTF_8)));
    }
    boolean isDate = date() && time() && (fits(false) || fits(true));
    centuryless &= isDate;
    return isDate && !centuryless;
  }

  private boolean take(Optional<DateTimes.Parsed> parsed) {
    swappable = false;
    standard = true;
    if (parsed.isEmpty()) {
      return false;
    }
    DateTimes.Parsed moment = parsed.get();
    set(moment.local().getYear(), moment.local().getMonthValue(), moment.local().getDayOfMonth());
    micros = moment.local().getLong(ChronoField.MICRO_OF_DAY);
    timed = moment.hasTime();
    ZoneOffset offset = moment.offset();
    zoned = offset != null;
    offsetSeconds = offset == null ? 0 : offset.getTotalSeconds();
    return moment.fitsMicros();
  }

  private boolean date() {
    int first = part();
    int firstWidth = width;
    separator = separator();
    int second = first < 0 || separator == 0 ? -1 : part();
    int secondWidth = width;
    char again = separator();
    int third = second < 0 || again == 0 ? -1 : part();
    boolean named = firstWidth == 0 || secondWidth == 0;
    if (third < 0
        || width == 0
        || secondWidth > 2
        || !(named || (separator == again && separator != ' '))) {
      return false;
    }
    standard = firstWidth == 4 && secondWidth == 2 && width == 2 && separator == '-';
    swappable = !named && firstWidth != 4;
    if (firstWidth == 4) {
      set(first, second, third);
      // 2024.1.5 is more likely a version number than a date.
      return width <= 2 && (separator != '.' || named || secondWidth + width == 4);
    }
    boolean monthFirst = firstWidth == 0 || (swappable && givenOrder == FormatChoice.OTHER);
    set(third, monthFirst ? first : second, monthFirst ? second : first);
    swappable &= !givenOrder.isDecided();
    centuryless = width == 2 && (named || separator == '/' || firstWidth + secondWidth == 4);
    return (width == 4 || centuryless) && firstWidth <= 2 && firstWidth + secondWidth > 0;
  }

  private void set(int newYear, int newMonth, int newDay) {
    year = newYear;
    month = newMonth;
    day = newDay;
  }

  /** Reads a number or the name of a month. Returns -1 if there is neither. */
  private int part() {
    int start = at;
    int number = number(1, 4);
    width = at - start;
    while (width == 0 && at < to && (data[at] | 0x20) >= 'a' && (data[at] | 0x20) <= 'z') {
      at++;
    }
    if (width > 0 || at - start < 3) {
      return number;
    }
    String word = new String(data, start, at - start, US_ASCII).toUpperCase(Locale.ROOT);
    for (Month named : Month.values()) {
      if (named.name().equals(word)
          || ((word.length() == 3 || word.equals("SEPT")) && named.name().startsWith(word))) {
        return named.getValue();
      }
    }
    return -1;
  }

  /** Reads a separator, or returns 0. Returns a space for ", " and ". " too. */
  private char separator() {
    if (take('-') || take('/')) {
      return (char) data[at - 1];
    }
    boolean point = take('.');
    if (!point) {
      take(',');
    }
    return take(' ') ? ' ' : point ? '.' : 0;
  }

  private boolean time() {
    timed = at < to;
    zoned = false;
    micros = 0;
    offsetSeconds = 0;
    if (!timed) {
      return true;
    }
    take(',');
    int hour = take(' ') || takeWord("t") ? number(1, 2) : -1;
    int minute = take(':') ? number(2, 2) : -1;
    boolean hasSeconds = take(':');
    int second = hasSeconds ? number(2, 2) : 0;
    int nanos = hasSeconds && (take('.') || take(',')) ? fraction() : 0;
    take(' ');
    boolean afternoon = at < to && takeWord("pm");
    if (afternoon || (at < to && takeWord("am"))) {
      hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (afternoon ? 12 : 0);
      take(' ');
    }
    micros = (hour * 3600L + minute * 60L + second) * MICROS_PER_SECOND + nanos / 1000;
    boolean inRange = hour < 24 && minute < 60 && second < 60;
    return (hour | minute | second | nanos) >= 0 && inRange && nanos % 1000 == 0 && zone();
  }

  private int fraction() {
    int start = at;
    int nanos = number(1, 9);
    for (int i = at - start; i < 9; i++) {
      nanos *= 10;
    }
    return nanos;
  }

  private boolean zone() {
    zoned = at < to;
    if (!zoned || takeWord("z") || takeWord("utc") || takeWord("gmt")) {
      return at == to;
    }
    int sign = take('-') ? -1 : take('+') ? 1 : 0;
    int seconds = 0;
    for (int unit = 3600; unit > 0 && (unit == 3600 || at < to); unit /= 60) {
      take(':');
      int amount = number(2, 2);
      if (amount < 0 || amount >= 60) {
        return false;
      }
      seconds += amount * unit;
    }
    offsetSeconds = sign * seconds;
    return sign != 0 && at == to && seconds <= ZoneOffset.MAX.getTotalSeconds();
  }

  private int number(int least, int most) {
    int start = at;
    int value = 0;
    while (at < to && at - start < most && data[at] >= '0' && data[at] <= '9') {
      value = value * 10 + data[at++] - '0';
    }
    return at - start < least ? -1 : value;
  }

  private boolean take(char wanted) {
    boolean found = at < to && data[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private boolean takeWord(String word) {
    boolean found = to - at >= word.length();
    for (int i = 0; found && i < word.length(); i++) {
      found = (data[at + i] | 0x20) == word.charAt(i);
    }
    at += found ? word.length() : 0;
    return found;
  }

  /** Returns whether the date exists. {@code monthFirst} applies only if the order is open. */
  boolean fits(boolean monthFirst) {
    int inMonth = monthFirst && swappable ? day : month;
    int onDay = monthFirst && swappable ? month : day;
    return inMonth >= 1
        && inMonth <= 12
        && onDay >= 1
        && onDay <= Month.of(inMonth).length(Year.isLeap(year));
  }

  /** Returns whether the value was refused only because its year has two digits. */
  boolean lacksCentury() {
    return centuryless;
  }

  /** Returns whether swapping the day and the month would change the date. */
  boolean dependsOnOrder() {
    return swappable && day != month;
  }

  /** Returns whether the value is in ISO format or matches a configured pattern. */
  boolean isStandard() {
    return standard;
  }

  char separatorUsed() {
    return separator;
  }

  boolean isTimed() {
    return timed;
  }

  boolean isZoned() {
    return zoned;
  }

  boolean isMidnight() {
    return micros == 0;
  }

  /** Returns the days since 1970. Call it only if {@link #fits} is true. */
  long days(boolean monthFirst) {
    return (monthFirst && swappable
            ? LocalDate.of(year, day, month)
            : LocalDate.of(year, month, day))
        .toEpochDay();
  }

  /** Returns the microseconds since midnight UTC of {@link #days}. No offset means UTC. */
  long microsOfDay() {
    return micros - offsetSeconds * MICROS_PER_SECOND;
  }
}
