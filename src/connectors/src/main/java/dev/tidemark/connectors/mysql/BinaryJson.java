package dev.tidemark.connectors.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonFormatter;
import dev.tidemark.core.batch.ValueException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.IntStream;

/** Prints MySQL's stored JSON as MySQL does. */
final class BinaryJson implements JsonFormatter {
  /** Past these powers of ten the server gives a double an exponent. */
  private static final int PLAIN_DIGITS = 15;

  private static final int ROUND_TRIP_DIGITS = 17;

  private final StringBuilder text = new StringBuilder();

  private BinaryJson() {}

  static String text(byte[] stored) {
    BinaryJson printer = new BinaryJson();
    try {
      if (stored.length == 0) {
        printer.valueNull();
      } else {
        JsonBinary.parse(stored, printer);
      }
    } catch (IOException e) {
      throw new ValueException("JSON that cannot be read: " + e.getMessage());
    }
    return printer.text.toString();
  }

  @Override
  public void beginObject(int size) {
    text.append('{');
  }

  @Override
  public void beginArray(int size) {
    text.append('[');
  }

  @Override
  public void endObject() {
    text.append('}');
  }

  @Override
  public void endArray() {
    text.append(']');
  }

  @Override
  public void nextEntry() {
    text.append(", ");
  }

  @Override
  public void name(String name) {
    value(name);
    text.append(": ");
  }

  @Override
  public void value(String value) {
    text.append('"');
    value
        .chars()
        .forEach(
            letter -> {
              int known = "\"\\\b\f\n\r\t".indexOf(letter);
              if (known >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(known));
              } else if (letter < ' ') {
                text.append("\\u").append(HexFormat.of().toHexDigits((char) letter));
              } else {
                text.append((char) letter);
              }
            });
    text.append('"');
  }

  @Override
  public void value(int value) {
    text.append(value);
  }

  @Override
  public void value(long value) {
    text.append(value);
  }

  @Override
  public void value(BigInteger value) {
    text.append(value);
  }

  @Override
  public void value(BigDecimal value) {
    text.append(value.toPlainString());
  }

  @Override
  public void value(boolean value) {
    text.append(value);
  }

  @Override
  public void value(double value) {
    BigDecimal shortest =
        IntStream.rangeClosed(1, ROUND_TRIP_DIGITS)
            .mapToObj(digits -> new BigDecimal(Math.abs(value), new MathContext(digits)))
            .filter(number -> number.doubleValue() == Math.abs(value))
            .findFirst()
            .orElseThrow()
            .stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    text.append(Math.copySign(1, value) < 0 ? "-" : "");
    if (exponent < -PLAIN_DIGITS || (exponent >= PLAIN_DIGITS && shortest.scale() <= 0)) {
      text.append(shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString())
          .append('e')
          .append(exponent);
    } else {
      text.append(shortest.toPlainString()).append(shortest.scale() <= 0 ? ".0" : "");
    }
  }

  @Override
  public void valueNull() {
    text.append("null");
  }

  @Override
  public void valueYear(int year) {
    text.append(year);
  }

  @Override
  public void valueDate(int year, int month, int day) {
    value(String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day));
  }

  @Override
  public void valueDatetime(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    value(
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d %02d:%02d:%02d.%06d",
            year,
            month,
            day,
            hour,
            minute,
            second,
            micros));
  }

  @Override
  public void valueTime(int hour, int minute, int second, int micros) {
    value(String.format(Locale.ROOT, "%02d:%02d:%02d.%06d", hour, minute, second, micros));
  }

  @Override
  public void valueTimestamp(long seconds, int micros) {
    LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    valueDatetime(
        utc.getYear(),
        utc.getMonthValue(),
        utc.getDayOfMonth(),
        utc.getHour(),
        utc.getMinute(),
        utc.getSecond(),
        micros);
  }

  @Override
  public void valueOpaque(ColumnType type, byte[] value) {
    value(
        "base64:type"
            + type.getCode()
            + ":"
            + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(value));
  }
}
