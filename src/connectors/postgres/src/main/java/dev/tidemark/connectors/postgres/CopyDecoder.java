package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Decodes one column's values from the binary COPY format into a vector. */
final class CopyDecoder {
  static final int NEGATIVE = 0x4000;
  static final int BASE = 10_000;
  static final int BASE_DIGITS = 4;

  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();

  private static final VarHandle LITTLE_INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle BIG_INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle BIG_LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** With its bytes swapped this is -2, which is no value's length. */
  private static final int NO_LENGTH = 0xFEFFFFFF;

  private final Vector vector;
  private final TypeKind kind;
  private final int width;

  /** The length that each value has, with its bytes swapped, as it is cheapest to read. */
  private final int swappedWidth;

  private final boolean isPlainLong;
  private final boolean isPlainInt;
  private final boolean isBytes;

  /** The scale of a decimal that fits a long, or else -1. */
  private final int longScale;

  private final @Nullable CopyDecoder items;

  CopyDecoder(Vector vector) {
    this.vector = vector;
    kind = vector.type().kind();
    width =
        switch (kind) {
          case BOOLEAN -> 1;
          case SMALLINT -> Short.BYTES;
          case INTEGER, FLOAT, DATE -> Integer.BYTES;
          case BIGINT, DOUBLE, TIME, TIMESTAMP, TIMESTAMPTZ -> Long.BYTES;
          default -> 0;
        };
    isBytes = width == 0 && kind != TypeKind.DECIMAL && kind != TypeKind.LIST;
    swappedWidth = width == 0 ? NO_LENGTH : width << 24;
    isPlainLong = kind == TypeKind.BIGINT || kind == TypeKind.DOUBLE || kind == TypeKind.TIME;
    isPlainInt = kind == TypeKind.INTEGER;
    longScale = vector.type().fitsLong() ? vector.type().scale() : -1;
    items = kind == TypeKind.LIST ? new CopyDecoder(vector.items()) : null;
  }

  /**
   * Decodes a length and a value, and returns where they end. The commonest cases come first and
   * call little, because the JVM's quick compiler inlines little.
   */
  int field(byte[] bytes, int start) {
    int at = start + Integer.BYTES;
    int swappedLength = (int) LITTLE_INTS.get(bytes, start);
    if (swappedLength == swappedWidth) {
      vector.addLong(
          isPlainLong
              ? (long) BIG_LONGS.get(bytes, at)
              : isPlainInt ? (int) BIG_INTS.get(bytes, at) : fixed(bytes, at));
      return at + width;
    }
    int length =
        swappedLength << 8 == 0 ? swappedLength >>> 24 : Integer.reverseBytes(swappedLength);
    if (length < 0) {
      vector.addNull();
      return at;
    }
    if (isBytes) {
      vector.addBytes(bytes, at, length);
    } else if (width != 0) {
      throw new ValueException("another type than it did when the run was planned");
    } else if (kind == TypeKind.DECIMAL) {
      decimal(bytes, at);
    } else {
      array(bytes, at);
    }
    return at + length;
  }

  private long fixed(byte[] bytes, int at) {
    return switch (kind) {
      case BOOLEAN -> bytes[at];
      case SMALLINT -> int16(bytes, at);
      case FLOAT -> Double.doubleToRawLongBits(Float.intBitsToFloat(int32(bytes, at)));
      case DATE -> days(int32(bytes, at));
      default -> micros((long) BIG_LONGS.get(bytes, at));
    };
  }

  private static long days(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return Integer.signum(days) * DateTimes.INFINITE_DAYS;
    }
    return days + PostgresTypes.EPOCH_DAYS;
  }

  private static long micros(long micros) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return Long.signum(micros) * DateTimes.INFINITE_MICROS;
    }
    if (micros >= Long.MAX_VALUE - PostgresTypes.EPOCH_MICROS) {
      throw new ValueException("a timestamp past the year 294246");
    }
    return micros + PostgresTypes.EPOCH_MICROS;
  }

  /** The format is: digit count, weight of the first digit, sign, scale, digits in base 10,000. */
  private void decimal(byte[] bytes, int at) {
    int count = int16(bytes, at);
    int weight = int16(bytes, at + 2);
    int sign = int16(bytes, at + 4);
    if (sign != 0 && sign != NEGATIVE) {
      throw ValueException.notA("NaN", vector.type());
    }
    if (int16(bytes, at + 6) <= longScale
        && BASE_DIGITS * (weight + 1) + longScale < POWERS.length) {
      long unscaled = 0;
      for (int i = 0; i < count; i++) {
        int power = BASE_DIGITS * (weight - i) + longScale;
        int digit = int16(bytes, at + 8 + 2 * i);
        unscaled += power >= 0 ? digit * POWERS[power] : digit / (int) POWERS[-power];
      }
      vector.addLong(sign == 0 ? unscaled : -unscaled);
      return;
    }
    BigInteger digits = BigInteger.ZERO;
    for (int i = 0; i < count; i++) {
      digits =
          digits
              .multiply(BigInteger.valueOf(BASE))
              .add(BigInteger.valueOf(int16(bytes, at + 8 + 2 * i)));
    }
    vector.addDecimal(
        new BigDecimal(sign == 0 ? digits : digits.negate(), BASE_DIGITS * (count - 1 - weight)));
  }

  /** The format is: dimension count, flag, OID, each dimension's size and first index, items. */
  private void array(byte[] bytes, int start) {
    int dimensions = int32(bytes, start);
    if (dimensions > 1 || (dimensions == 1 && int32(bytes, start + 16) != 1)) {
      throw new ValueException("an array that has several dimensions or does not start at 1");
    }
    int at = start + 20;
    for (int left = dimensions == 0 ? 0 : int32(bytes, start + 12); left > 0; left--) {
      at = requireNonNull(items).field(bytes, at);
    }
    vector.endList();
  }

  static int int16(byte[] bytes, int at) {
    return bytes[at] << 8 | (bytes[at + 1] & 0xFF);
  }

  static int int32(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xFF) << 16
        | (bytes[at + 2] & 0xFF) << 8
        | (bytes[at + 3] & 0xFF);
  }
}
