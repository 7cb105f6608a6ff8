package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Decodes one column's values from the binary COPY format into a vector. */
final class CopyDecoder {
  static final int NEGATIVE = 0x4000;
  static final int BASE = 10_000;
  static final int BASE_DIGITS = 4;

  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();

  private final Vector vector;
  private final TypeKind kind;
  private final int width;
  private final boolean isBytes;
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
    items = kind == TypeKind.LIST ? new CopyDecoder(vector.items()) : null;
  }

  /** Decodes a length and a value, and returns where they end. */
  int field(byte[] bytes, int start) {
    int length = int32(bytes, start);
    int at = start + Integer.BYTES;
    if (length < 0) {
      vector.addNull();
      return at;
    }
    if (isBytes) {
      vector.addBytes(bytes, at, length);
      return at + length;
    }
    if (width != 0 && length != width) {
      throw new ValueException("another type than it did when the run was planned");
    }
    switch (kind) {
      case BOOLEAN -> vector.addLong(bytes[at]);
      case SMALLINT -> vector.addLong(int16(bytes, at));
      case INTEGER -> vector.addLong(int32(bytes, at));
      case BIGINT, DOUBLE, TIME -> vector.addLong(int64(bytes, at));
      case FLOAT -> vector.addDouble(Float.intBitsToFloat(int32(bytes, at)));
      case DATE -> vector.addLong(days(int32(bytes, at)));
      case TIMESTAMP, TIMESTAMPTZ -> vector.addLong(micros(int64(bytes, at)));
      case DECIMAL -> decimal(bytes, at);
      default -> array(bytes, at);
    }
    return at + length;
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
    DataType type = vector.type();
    if (type.fitsLong()
        && int16(bytes, at + 6) <= type.scale()
        && BASE_DIGITS * (weight + 1) + type.scale() < POWERS.length) {
      long unscaled = 0;
      for (int i = 0; i < count; i++) {
        int power = BASE_DIGITS * (weight - i) + type.scale();
        long digit = int16(bytes, at + 8 + 2 * i);
        unscaled += power >= 0 ? digit * POWERS[power] : digit / POWERS[-power];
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

  private static int int32(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xFF) << 16
        | (bytes[at + 2] & 0xFF) << 8
        | (bytes[at + 3] & 0xFF);
  }

  private static long int64(byte[] bytes, int at) {
    return (long) int32(bytes, at) << Integer.SIZE
        | Integer.toUnsignedLong(int32(bytes, at + Integer.BYTES));
  }
}
