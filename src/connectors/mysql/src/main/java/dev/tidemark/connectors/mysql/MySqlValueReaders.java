package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Reads the values of a result, which the server sends as text, into vectors. */
final class MySqlValueReaders {
  private static final int DATE_LENGTH = 10;

  private MySqlValueReaders() {}

  static boolean readLong(ResultSet row, int column, Vector into) throws SQLException {
    long value = row.getLong(column);
    if (row.wasNull()) {
      into.addNull();
    } else {
      into.addLong(value);
    }
    return true;
  }

  static boolean readDouble(ResultSet row, int column, Vector into) throws SQLException {
    double value = row.getDouble(column);
    if (row.wasNull()) {
      into.addNull();
    } else {
      into.addDouble(value);
    }
    return true;
  }

  static boolean readBytes(ResultSet row, int column, Vector into) throws SQLException {
    byte[] value = row.getBytes(column);
    if (value == null) {
      into.addNull();
    } else {
      into.addBytes(value);
    }
    return true;
  }

  static boolean readParsed(ResultSet row, int column, Vector into) throws SQLException {
    String value = row.getString(column);
    if (value == null) {
      into.addNull();
    } else {
      ValueParser.add(into, value);
    }
    return true;
  }

  /** Reads a decimal that fits a long. The server writes all the digits of a column's scale. */
  static boolean readDecimal(ResultSet row, int column, Vector into) throws SQLException {
    String text = row.getString(column);
    if (text == null) {
      into.addNull();
      return true;
    }
    int length = text.length();
    int scale = into.type().scale();
    int point = scale == 0 ? length : length - 1 - scale;
    int first = text.startsWith("-") ? 1 : 0;
    boolean isPlain = point > first && point - first + scale <= into.type().precision();
    long unscaled = 0;
    for (int i = first; isPlain && i < length; i++) {
      char c = text.charAt(i);
      isPlain = i == point ? c == '.' : c >= '0' && c <= '9';
      unscaled = i == point ? unscaled : unscaled * 10 + c - '0';
    }
    if (isPlain) {
      into.addLong(first == 0 ? unscaled : -unscaled);
    } else {
      ValueParser.add(into, text);
    }
    return true;
  }

  /** Reads a date or a timestamp that was cast to text. */
  static boolean readDateTime(ResultSet row, int column, Vector into) throws SQLException {
    return addDateTime(row.getBytes(column), into);
  }

  /** Parses {@code yyyy-MM-dd[ HH:mm:ss[.ffffff]]}, and returns false for a zero date. */
  static boolean addDateTime(byte @Nullable [] text, Vector into) {
    if (text == null) {
      into.addNull();
      return true;
    }
    int year = digits(text, 0, 4);
    int month = digits(text, 5, 7);
    int day = digits(text, 8, DATE_LENGTH);
    long micros = 0;
    if (text.length > DATE_LENGTH) {
      long seconds =
          (digits(text, 11, 13) * 60L + digits(text, 14, 16)) * 60 + digits(text, 17, 19);
      micros = seconds * 1_000_000 + digits(text, 20, 26);
    }
    if (year == 0 && month == 0 && day == 0 && micros == 0) {
      into.addNull();
      return false;
    }
    try {
      long days = LocalDate.of(year, month, day).toEpochDay();
      into.addLong(
          into.type().kind() == TypeKind.DATE ? days : days * DateTimes.MICROS_PER_DAY + micros);
      return true;
    } catch (DateTimeException noSuchDay) {
      throw ValueException.notA(new String(text, UTF_8), into.type());
    }
  }

  /** Digits past the end count as zeros. */
  private static int digits(byte[] text, int start, int end) {
    int value = 0;
    for (int i = start; i < end; i++) {
      value = value * 10 + (i < text.length ? text[i] - '0' : 0);
    }
    return value;
  }
}
