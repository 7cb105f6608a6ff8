package dev.tidemark.testing.sqlserver;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the types and values of TDS. Numbers are little-endian. */
final class Encoder {
  static final LocalDate FIRST_DAY = LocalDate.of(1, 1, 1);

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  int size() {
    return out.size();
  }

  byte[] toArray() {
    return out.toByteArray();
  }

  Encoder number(long value, int length) {
    for (int i = 0; i < length; i++) {
      out.write((int) (value >> (8 * i)));
    }
    return this;
  }

  Encoder bytes(byte[] bytes) {
    out.writeBytes(bytes);
    return this;
  }

  Encoder text(String text, int lengthBytes) {
    return number(text.length(), lengthBytes).bytes(utf16(text));
  }

  /** Unlike a charset, this keeps half a surrogate pair, as SQL Server does. */
  private static byte[] utf16(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length() * 2).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asCharBuffer().put(text);
    return bytes.array();
  }

  /** Every collation of the stand-in has code page 1252. */
  Encoder collation() {
    return number(0x34_00D0_0409L, 5);
  }

  Encoder type(SqlType type) {
    return switch (type.name()) {
      case "bit" -> number(0x68, 1).number(1, 1);
      case "tinyint", "smallint", "int", "bigint" -> number(0x26, 1).number(type.bytes(), 1);
      case "real", "float" -> number(0x6D, 1).number(type.bytes(), 1);
      case "money", "smallmoney" -> number(0x6E, 1).number(type.bytes(), 1);
      case "datetime", "smalldatetime" -> number(0x6F, 1).number(type.bytes(), 1);
      case "uniqueidentifier" -> number(0x24, 1).number(16, 1);
      case "decimal", "numeric" ->
          number(type.is("decimal") ? 0x6A : 0x6C, 1)
              .number(17, 1)
              .number(type.size(), 1)
              .number(type.scale(), 1);
      case "date" -> number(0x28, 1);
      case "time", "datetime2", "datetimeoffset" ->
          number(SystemViews.typeId(type), 1).number(type.scale(), 1);
      case "binary", "timestamp", "varbinary" ->
          number(type.is("varbinary") ? 0xA5 : 0xAD, 1).number(type.bytes(), 2);
      case "xml" -> number(0xF1, 1).number(0, 1);
      case "image" -> number(0x22, 1).number(Integer.MAX_VALUE, 4).number(1, 1).text("t", 2);
      case "text", "ntext" ->
          number(SystemViews.typeId(type), 1)
              .number(Integer.MAX_VALUE - 1, 4)
              .collation()
              .number(1, 1)
              .text("t", 2);
      default -> number(SystemViews.typeId(type), 1).number(type.bytes(), 2).collation();
    };
  }

  Encoder value(@Nullable Object value, SqlType type) {
    if (!type.isText() && type.family() != SqlType.Family.BINARY) {
      return value == null ? number(0, 1) : number(type.bytes(), 1).fixed(value, type);
    }
    boolean legacy = type.is("text", "ntext", "image");
    if (value == null) {
      return legacy ? number(0, 1) : number(-1, type.size() == SqlType.MAX ? 8 : 2);
    }
    byte[] bytes =
        value instanceof String text
            ? (type.isUnicode() ? utf16(text) : text.getBytes(Cast.CODE_PAGE))
            : (byte[]) value;
    if (legacy) {
      return number(16, 1).bytes(new byte[24]).number(bytes.length, 4).bytes(bytes);
    }
    if (type.size() != SqlType.MAX) {
      return number(bytes.length, 2).bytes(bytes);
    }
    return number(bytes.length, 8)
        .number(bytes.length, 4)
        .bytes(bytes)
        .number(0, bytes.length == 0 ? 0 : 4);
  }

  private Encoder fixed(Object value, SqlType type) {
    if (value instanceof Long whole) {
      return number(whole, type.bytes());
    }
    if (value instanceof Double number) {
      return number(
          type.is("real")
              ? Float.floatToIntBits(number.floatValue())
              : Double.doubleToLongBits(number),
          type.bytes());
    }
    if (value instanceof UUID guid) {
      long high = guid.getMostSignificantBits();
      return number(high >> 32, 4)
          .number(high >> 16, 2)
          .number(high, 2)
          .number(Long.reverseBytes(guid.getLeastSignificantBits()), 8);
    }
    if (value instanceof BigDecimal number) {
      BigInteger digits = number.setScale(type.scale(), RoundingMode.HALF_UP).unscaledValue();
      return type.is("money", "smallmoney")
          ? number(digits.longValue() >> 32, type.bytes() - 4).number(digits.longValue(), 4)
          : number(digits.signum() < 0 ? 0 : 1, 1)
              .number(digits.abs().longValue(), 8)
              .number(digits.abs().shiftRight(64).longValue(), 8);
    }
    OffsetDateTime moment = Moments.widen(value);
    OffsetDateTime utc = moment.withOffsetSameInstant(ZoneOffset.UTC);
    long nanos = utc.toLocalTime().toNanoOfDay();
    long days =
        ChronoUnit.DAYS.between(
            type.is("datetime", "smalldatetime") ? Moments.BASE : FIRST_DAY, utc.toLocalDate());
    int clockBytes = new SqlType("time", 0, type.scale(), "").bytes();
    return switch (type.name()) {
      case "date" -> number(days, 3);
      case "datetime" -> number(days, 4).number(Moments.ticks(nanos), 4);
      case "smalldatetime" -> number(days, 2).number(nanos / (60 * Moments.NANOS), 2);
      default ->
          number(nanos / Moments.unit(type.scale()), clockBytes)
              .number(days, type.is("time") ? 0 : 3)
              .number(moment.getOffset().getTotalSeconds() / 60, type.is("datetimeoffset") ? 2 : 0);
    };
  }
}
