package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses numbers, timestamps and arrays in PostgreSQL's text format. The common forms are parsed
 * without allocating a string.
 */
final class PostgresTextParser {
  private static final int SAFE_DIGITS = 18;
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(\\d+)-(\\d\\d)-(\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)(?:\\+00)?)?( BC)?");

  private PostgresTextParser() {}

  static void addNumber(Vector into, byte[] bytes, int start, int length) {
    DataType type = into.type();
    int first = bytes[start] == '-' ? start + 1 : start;
    long unscaled = 0;
    int digits = 0;
    int point = start + length - 1;
    for (int at = first; at < start + length; at++) {
      if (bytes[at] == '.') {
        point = at;
      } else {
        unscaled = unscaled * 10 + bytes[at] - '0';
        digits += bytes[at] >= '0' && bytes[at] <= '9' ? 1 : SAFE_DIGITS + 1;
      }
    }
    int room =
        switch (type.kind()) {
          case SMALLINT -> 4;
          case INTEGER -> 9;
          case DECIMAL -> type.fitsLong() ? type.precision() : 0;
          default -> SAFE_DIGITS;
        };
    if (digits <= room && start + length - 1 - point == type.scale()) {
      into.addLong(first == start ? unscaled : -unscaled);
    } else {
      ValueParser.add(into, new String(bytes, start, length, UTF_8));
    }
  }

  /**
   * Reads {@code yyyy-MM-dd[ HH:mm:ss[.f][+00]]}, whose fields have fixed places, and else the
   * rarer forms.
   */
  static void addDateTime(Vector into, byte[] bytes, int start, int length) {
    boolean isDate = into.type().kind() == TypeKind.DATE;
    int end = start + length - (into.type().kind() == TypeKind.TIMESTAMPTZ ? "+00".length() : 0);
    if ((isDate ? length != 10 : end - start < 19 || bytes[start + 10] != ' ')
        || bytes[start + 4] != '-'
        || bytes[start + length - 1] == 'C'
        || (end < start + length && bytes[end] != '+')) {
      addRareDateTime(into, new String(bytes, start, length, UTF_8));
      return;
    }
    try {
      long days =
          LocalDate.of(
                  digits(bytes, start, end, start + 4),
                  digits(bytes, start + 5, end, start + 7),
                  digits(bytes, start + 8, end, start + 10))
              .toEpochDay();
      long seconds =
          (digits(bytes, start + 11, end, start + 13) * 60L
                      + digits(bytes, start + 14, end, start + 16))
                  * 60
              + digits(bytes, start + 17, end, start + 19);
      into.addLong(
          isDate
              ? days
              : days * DateTimes.MICROS_PER_DAY
                  + seconds * 1_000_000
                  + digits(bytes, start + 20, end, start + 26));
    } catch (DateTimeException | NumberFormatException e) {
      addRareDateTime(into, new String(bytes, start, length, UTF_8));
    }
  }

  /** Parses the digits from {@code from} to {@code to}. Digits past {@code end} count as zeros. */
  private static int digits(byte[] bytes, int from, int end, int to) {
    int value = 0;
    for (int at = from; at < to; at++) {
      int digit = at < end ? bytes[at] - '0' : 0;
      if (digit < 0 || digit > 9) {
        throw new NumberFormatException();
      }
      value = value * 10 + digit;
    }
    return value;
  }

  private static void addRareDateTime(Vector into, String text) {
    Matcher parts = DATE_TIME.matcher(text);
    if (!parts.matches()) {
      ValueParser.add(into, text);
      return;
    }
    int year = Integer.parseInt(parts.group(1));
    long days =
        LocalDate.of(
                parts.group(5) == null ? year : 1 - year,
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3)))
            .toEpochDay();
    long micros = parts.group(4) == null ? 0 : LocalTime.parse(parts.group(4)).toNanoOfDay() / 1000;
    try {
      if (into.type().kind() == TypeKind.DATE && micros != 0) {
        throw ValueException.notA(text, into.type());
      }
      into.addLong(
          into.type().kind() == TypeKind.DATE
              ? days
              : Math.addExact(Math.multiplyExact(days, DateTimes.MICROS_PER_DAY), micros));
    } catch (ArithmeticException e) {
      throw new ValueException("a timestamp past the year 294246");
    }
  }

  static void addArray(Vector into, String text, char separator, PostgresTextDecoder item) {
    if (!text.startsWith("{") || text.startsWith("{{")) {
      throw new ValueException("an array that has several dimensions or does not start at 1");
    }
    for (int at = 1; at < text.length() - 1; at++) {
      StringBuilder value = new StringBuilder();
      boolean isQuoted = text.charAt(at) == '"';
      if (isQuoted) {
        for (at++; text.charAt(at) != '"'; at++) {
          value.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
        }
        at++;
      }
      for (; text.charAt(at) != separator && at < text.length() - 1; at++) {
        value.append(text.charAt(at));
      }
      byte[] bytes = value.toString().getBytes(UTF_8);
      if (!isQuoted && value.toString().equals("NULL")) {
        into.items().addNull();
      } else {
        item.add(into.items(), bytes, 0, bytes.length);
      }
    }
    into.endList();
  }
}
