package dev.tidemark.connectors.mysql;

import static com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer.asBigDecimal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.mysql.BinlogColumnFormat.Encoding;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Decodes one column's binlog values into the same values that {@link MySqlDialect} reads. */
final class BinlogValueDecoder {
  private final BinlogColumnFormat format;
  private final ColumnType type;
  private final ServerValueFormatter server;
  private final String base;
  private final boolean isUnsigned;
  private final boolean isZoned;
  private final boolean isTwoDigitYear;
  private final List<String> members;
  private final UnaryOperator<byte[]> toUtf8;

  /** The length to which a query pads this column with spaces. The binlog omits those spaces. */
  private final int paddedLength;

  /** Holds a value before it is converted, if the column is wanted in another type. */
  private final @Nullable Vector unconverted;

  BinlogValueDecoder(
      BinlogColumnFormat format,
      MySqlColumn column,
      DataType wanted,
      BinlogTable table,
      ServerValueFormatter server) {
    this.format = format;
    type = column.parsedType();
    this.server = server;
    base = MySqlTypes.base(column.type());
    isUnsigned = MySqlTypes.isUnsigned(column.type()) || format.encoding() == Encoding.BIT;
    isZoned = MySqlTypes.parse(column.type()).kind() == TypeKind.TIMESTAMPTZ;
    isTwoDigitYear = server.isTwoDigitYear(table, column);
    members = server.members(table, column);
    toUtf8 = server.converter(type.charset());
    paddedLength = base.equals("char") && server.padsChar() ? (int) type.size() : 0;
    DataType own = MySqlTypes.stored(column.type());
    boolean isDated = base.matches("date|datetime|timestamp");
    DataType read =
        (isDated || base.equals("time")) && wanted.kind() == TypeKind.TEXT
            ? wanted
            : isDated ? MySqlTypes.parse(column.type()) : own;
    unconverted = read.equals(wanted) ? null : new Vector(read);
  }

  /** Adds a value. Returns false if it is a zero date, which is added as NULL. */
  boolean add(ByteBuffer in, int length, Vector into) {
    if (unconverted == null) {
      return decode(in, length, into);
    }
    unconverted.clear();
    if (decode(in, length, unconverted)) {
      ValueParser.add(into, ValueFormatter.of(unconverted, 0));
      return true;
    }
    into.addNull();
    return false;
  }

  private boolean decode(ByteBuffer in, int length, Vector into) {
    switch (format.encoding()) {
      case INTEGER -> {
        int unused = isUnsigned ? 0 : Long.SIZE - Byte.SIZE * length;
        addInteger(BinlogBytes.littleEndian(in, length) << unused >> unused, into);
      }
      case BIT -> addInteger(BinlogBytes.bigEndian(in, length), into);
      case YEAR -> {
        long since1900 = BinlogBytes.littleEndian(in, 1);
        long year = since1900 == 0 ? 0 : 1900 + since1900;
        into.addLong(isTwoDigitYear ? year % 100 : year);
      }
      case FLOAT -> {
        double value = length == Float.BYTES ? in.getFloat() : in.getDouble();
        // MariaDB returns -0.0 as 0.0 in a query, and the log must match the snapshot.
        into.addDouble(value == 0 && server.isMariaDb() ? 0 : value);
      }
      case DECIMAL -> {
        BigDecimal value =
            asBigDecimal(format.digits(), format.scale(), BinlogBytes.bytes(in, length));
        ValueParser.add(into, value.toPlainString());
      }
      case ENUM -> into.addString(member((int) BinlogBytes.littleEndian(in, length) - 1));
      case SET -> into.addString(formatSet(BitSet.valueOf(BinlogBytes.bytes(in, length))));
      case JSON -> into.addString(BinaryJsonPrinter.text(BinlogBytes.bytes(in, length)));
      case BYTES, SPATIAL -> addBytes(BinlogBytes.bytes(in, length), into);
      case COMPRESSED -> addBytes(inflate(BinlogBytes.bytes(in, length)), into);
      case TIME ->
          ValueParser.add(
              into,
              into.type().kind() == TypeKind.TEXT
                  ? readTime(in)
                  : readTime(in).replaceFirst("\\.0+$", ""));
      case DATE, DATETIME, TIMESTAMP -> {
        if (into.type().kind() != TypeKind.TEXT) {
          return MySqlValueReaders.addDateTime(readDateTime(in).getBytes(UTF_8), into);
        }
        into.addString(readDateTime(in) + (isZoned ? "+00:00" : ""));
      }
    }
    return true;
  }

  private void addInteger(long value, Vector into) {
    if (into.type().kind() == TypeKind.DECIMAL) {
      into.addDecimal(new BigDecimal(Long.toUnsignedString(value)));
    } else {
      into.addLong(value);
    }
  }

  /** The server prints no comma after an empty first member. */
  private String formatSet(BitSet indexes) {
    String text = indexes.stream().mapToObj(this::member).collect(joining(","));
    return text.startsWith(",") ? text.substring(1) : text;
  }

  /** An enum stores an invalid value as the empty string, whose index here is -1. */
  private String member(int index) {
    if (index >= members.size()) {
      throw new ValueException("a value that is not a member of its enum or set");
    }
    return index < 0 ? "" : members.get(index);
  }

  /** The binlog omits the trailing zero bytes of a fixed-length value. */
  private void addBytes(byte[] logged, Vector into) {
    byte[] bytes =
        type.charset().isEmpty() && logged.length < format.digits()
            ? Arrays.copyOf(logged, format.digits())
            : logged;
    switch (base) {
      case "uuid" -> into.addBytes(bytes);
      case "inet4", "inet6" -> into.addString(server.formatAddress(bytes, base));
      default -> into.addBytes(padWithSpaces(toUtf8.apply(bytes)));
    }
  }

  private byte[] padWithSpaces(byte[] utf8) {
    if (paddedLength == 0) {
      return utf8;
    }
    String text = new String(utf8, UTF_8);
    int missing = paddedLength - text.codePointCount(0, text.length());
    return (text + " ".repeat(Math.max(0, missing))).getBytes(UTF_8);
  }

  /**
   * The first byte of a COMPRESSED value is zero if the value was not compressed. Otherwise it
   * holds the size of the length that follows, and a flag for data without a zlib header.
   */
  private static byte[] inflate(byte[] stored) {
    if (stored.length == 0 || stored[0] == 0) {
      return Arrays.copyOfRange(stored, Math.min(1, stored.length), stored.length);
    }
    int start = 1 + (stored[0] & 7);
    Inflater inflater = new Inflater((stored[0] & 8) != 0);
    try (InputStream in =
        new InflaterInputStream(
            new ByteArrayInputStream(stored, start, stored.length - start), inflater)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new ValueException("a compressed value that cannot be read: " + e.getMessage());
    } finally {
      inflater.end();
    }
  }

  /** A time is one biased number: 10 bits of hours, 6 of minutes, 6 of seconds, and a fraction. */
  private String readTime(ByteBuffer in) {
    int fractionBits = Byte.SIZE * (format.size() - 3);
    long signed =
        BinlogBytes.bigEndian(in, format.size()) - (1L << (Byte.SIZE * format.size() - 1));
    long whole = Math.abs(signed) >> fractionBits;
    StringBuilder text = new StringBuilder(signed < 0 ? "-" : "");
    return appendTime(text, whole >> 12, whole, Math.abs(signed) & ((1L << fractionBits) - 1))
        .toString();
  }

  private String readDateTime(ByteBuffer in) {
    StringBuilder text = new StringBuilder();
    if (format.encoding() == Encoding.DATE) {
      long date = BinlogBytes.littleEndian(in, 3);
      return appendDate(text, date >> 9, date >> 5 & 15, date & 31).toString();
    }
    int wholeBytes = format.encoding() == Encoding.DATETIME ? 5 : 4;
    long whole = BinlogBytes.bigEndian(in, wholeBytes);
    long fraction = BinlogBytes.bigEndian(in, format.size() - wholeBytes);
    if (format.encoding() == Encoding.DATETIME) {
      long months = whole >> 22 & 0x1FFFF;
      appendDate(text, months / 13, months % 13, whole >> 17 & 31);
      return appendTime(text.append(' '), whole >> 12 & 31, whole, fraction).toString();
    }
    LocalDateTime utc = LocalDateTime.ofEpochSecond(whole, 0, ZoneOffset.UTC);
    if (whole == 0 && fraction == 0) {
      appendDate(text, 0, 0, 0);
    } else {
      appendDate(text, utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth());
    }
    int minuteAndSecond = utc.getMinute() << 6 | utc.getSecond();
    return appendTime(text.append(' '), utc.getHour(), minuteAndSecond, fraction).toString();
  }

  private static StringBuilder appendDate(StringBuilder text, long year, long month, long day) {
    return appendPadded(
        appendPadded(appendPadded(text, year, 4).append('-'), month, 2).append('-'), day, 2);
  }

  /** The low bits of {@code packed} are minutes and seconds. A fraction has two digits a byte. */
  private StringBuilder appendTime(StringBuilder text, long hours, long packed, long fraction) {
    appendPadded(
        appendPadded(appendPadded(text, hours, 2).append(':'), packed >> 6 & 63, 2).append(':'),
        packed & 63,
        2);
    return format.scale() == 0
        ? text
        : appendPadded(
            text.append('.'), format.scale() % 2 == 0 ? fraction : fraction / 10, format.scale());
  }

  private static StringBuilder appendPadded(StringBuilder text, long number, int width) {
    String digits = Long.toString(number);
    return text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
  }
}
