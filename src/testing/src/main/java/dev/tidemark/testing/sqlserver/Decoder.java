package dev.tidemark.testing.sqlserver;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the types and values that a client sends as parameters and in bulk. */
final class Decoder {
  private Decoder() {}

  static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static String text(ByteBuffer in, int characters) {
    return wrap(bytes(in, characters * 2)).asCharBuffer().toString();
  }

  private static byte[] bytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  private static BigInteger unsigned(ByteBuffer in, int length) {
    byte[] reversed = new byte[length];
    for (int i = length - 1; i >= 0; i--) {
      reversed[i] = in.get();
    }
    return new BigInteger(1, reversed);
  }

  static SqlType type(ByteBuffer in) {
    int code = in.get() & 0xFF;
    return switch (code) {
      case 0x68 -> sized(in, "bit");
      case 0x24 -> sized(in, "uniqueidentifier");
      case 0x26 -> sized(in, "tinyint", "smallint", "int", "bigint");
      case 0x6D -> sized(in, "real", "float");
      case 0x6E -> sized(in, "smallmoney", "money");
      case 0x6F -> sized(in, "smalldatetime", "datetime");
      case 0x6A, 0x6C ->
          new SqlType(
              code == 0x6A ? "decimal" : "numeric",
              in.position(in.position() + 1).get(),
              in.get(),
              "");
      case 0x28 -> SqlType.of("date");
      case 0x29, 0x2A, 0x2B ->
          new SqlType(
              List.of("time", "datetime2", "datetimeoffset").get(code - 0x29), 0, in.get(), "");
      case 0xA5, 0xAD -> new SqlType(code == 0xA5 ? "varbinary" : "binary", in.getShort(), 0, "");
      case 0xA7, 0xAF, 0xE7, 0xEF -> {
        int length = in.getShort();
        in.position(in.position() + 5);
        yield SqlType.text(
            (code > 0xE0 ? "n" : "") + (code % 16 == 7 ? "varchar" : "char"),
            code > 0xE0 && length != SqlType.MAX ? length / 2 : length);
      }
      default -> throw SqlError.unsupported("the TDS type " + code);
    };
  }

  private static SqlType sized(ByteBuffer in, String... names) {
    int length = in.get();
    return Stream.of(names)
        .map(SqlType::of)
        .filter(type -> type.bytes() == length)
        .findFirst()
        .orElseThrow();
  }

  static @Nullable Object value(ByteBuffer in, SqlType type) {
    if (!type.isText() && type.family() != SqlType.Family.BINARY) {
      int length = in.get();
      return length == 0 ? null : fixed(wrap(bytes(in, length)), type);
    }
    long length = type.size() == SqlType.MAX ? in.getLong() : in.getShort();
    if (length == -1) {
      return null;
    }
    if (type.size() != SqlType.MAX && length > type.bytes()) {
      throw new SqlError(4815, "Received an invalid column length from the bcp client.");
    }
    byte[] bytes = type.size() == SqlType.MAX ? chunks(in) : bytes(in, (int) length);
    return type.isUnicode()
        ? text(wrap(bytes), bytes.length / 2)
        : type.isText() ? new String(bytes, Cast.CODE_PAGE) : bytes;
  }

  private static byte[] chunks(ByteBuffer in) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int length = in.getInt(); length != 0; length = in.getInt()) {
      all.writeBytes(bytes(in, length));
    }
    return all.toByteArray();
  }

  private static Object fixed(ByteBuffer in, SqlType type) {
    return switch (type.name()) {
      case "bit", "tinyint" -> in.get() & 0xFFL;
      case "smallint" -> (long) in.getShort();
      case "int" -> (long) in.getInt();
      case "bigint" -> in.getLong();
      case "real", "float" -> {
        double number = type.is("real") ? in.getFloat() : in.getDouble();
        if (!Double.isFinite(number)) {
          throw new SqlError(
              8023, "The supplied value is not a valid instance of data type " + type + ".");
        }
        yield number;
      }
      case "smallmoney" -> BigDecimal.valueOf(in.getInt(), 4);
      case "money" -> BigDecimal.valueOf(Long.rotateLeft(in.getLong(), 32), 4);
      case "decimal", "numeric" ->
          new BigDecimal(
              BigInteger.valueOf(in.get() == 0 ? -1 : 1).multiply(unsigned(in, in.remaining())),
              type.scale());
      case "uniqueidentifier" ->
          new UUID(
              (long) in.getInt() << 32 | (long) in.getChar() << 16 | in.getChar(),
              Long.reverseBytes(in.getLong()));
      case "smalldatetime" ->
          Moments.BASE.plusDays(in.getChar()).atStartOfDay().plusMinutes(in.getChar());
      case "datetime" ->
          Moments.BASE
              .plusDays(in.getInt())
              .atStartOfDay()
              .plusNanos(Moments.nanosOfTicks(in.getInt()));
      case "date" -> date(in);
      default -> moment(in, type);
    };
  }

  private static LocalDate date(ByteBuffer in) {
    return Encoder.FIRST_DAY.plusDays(unsigned(in, 3).longValue());
  }

  private static Object moment(ByteBuffer in, SqlType type) {
    LocalTime time =
        LocalTime.ofNanoOfDay(
            unsigned(in, new SqlType("time", 0, type.scale(), "").bytes()).longValue()
                * Moments.unit(type.scale()));
    if (type.is("time")) {
      return time;
    }
    LocalDateTime moment = date(in).atTime(time);
    return type.is("datetime2")
        ? moment
        : moment
            .atOffset(ZoneOffset.UTC)
            .withOffsetSameInstant(ZoneOffset.ofTotalSeconds(in.getShort() * 60));
  }
}
