package dev.tidemark.beam;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.joda.time.ReadableInstant;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the values of a vector and those of a Beam row. As in PostgreSQL's JDBC driver,
 * an infinite date or timestamp is the {@code MAX} or {@code MIN} of its Java class, and the time
 * 24:00 is {@link LocalTime#MAX}.
 */
final class RowValues {
  private static final long NANOS_PER_MICRO = 1000;
  private static final long MICROS_PER_SECOND = 1_000_000;

  /** Beam's type for an instant refuses the nanoseconds of {@link Instant#MAX}. */
  private static final Instant LATEST_INSTANT = Instant.MAX.truncatedTo(ChronoUnit.MICROS);

  private RowValues() {}

  static @Nullable Object get(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector.type().kind()) {
      case BOOLEAN -> vector.getLong(row) != 0;
      case SMALLINT -> (short) vector.getLong(row);
      case INTEGER -> (int) vector.getLong(row);
      case BIGINT -> vector.getLong(row);
      case FLOAT -> (float) vector.getDouble(row);
      case DOUBLE -> vector.getDouble(row);
      case DECIMAL -> vector.getDecimal(row);
      case NUMERIC, TEXT, JSON -> vector.getString(row);
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap(vector.getBytes(row));
        yield new UUID(bytes.getLong(), bytes.getLong());
      }
      case BINARY, WIRE -> vector.getBytes(row);
      case DATE -> dateOf(vector.getLong(row));
      case TIME -> timeOf(vector.getLong(row));
      case TIMESTAMP -> dateTimeOf(vector.getLong(row));
      case TIMESTAMPTZ -> instantOf(vector.getLong(row));
      case LIST -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < vector.length(row); i++) {
          items.add(get(vector.items(), vector.start(row) + i));
        }
        yield items;
      }
    };
  }

  private static LocalDate dateOf(long days) {
    if (Math.abs(days) == DateTimes.INFINITE_DAYS) {
      return days > 0 ? LocalDate.MAX : LocalDate.MIN;
    }
    return LocalDate.ofEpochDay(days);
  }

  private static LocalTime timeOf(long micros) {
    return micros == DateTimes.MICROS_PER_DAY
        ? LocalTime.MAX
        : LocalTime.ofNanoOfDay(micros * NANOS_PER_MICRO);
  }

  private static LocalDateTime dateTimeOf(long micros) {
    if (Math.abs(micros) == DateTimes.INFINITE_MICROS) {
      return micros > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofInstant(instantOf(micros), ZoneOffset.UTC);
  }

  private static Instant instantOf(long micros) {
    if (Math.abs(micros) == DateTimes.INFINITE_MICROS) {
      return micros > 0 ? LATEST_INSTANT : Instant.MIN;
    }
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Adds a value exactly as it is, or throws a {@link ValueException}. */
  static void add(Vector vector, @Nullable Object value) {
    if (value == null) {
      vector.addNull();
      return;
    }
    try {
      addValue(vector, value);
    } catch (ClassCastException e) {
      throw new ValueException(
          "a "
              + value.getClass().getName()
              + " is not what the schema says, which is "
              + vector.type());
    } catch (ArithmeticException e) {
      throw ValueException.notA(value.toString(), vector.type());
    }
  }

  private static void addValue(Vector vector, Object value) {
    switch (vector.type().kind()) {
      case BOOLEAN -> vector.addLong((Boolean) value ? 1 : 0);
      case SMALLINT -> vector.addLong(value instanceof Byte small ? small : (Short) value);
      case INTEGER -> vector.addLong((Integer) value);
      case BIGINT -> vector.addLong((Long) value);
      case FLOAT -> vector.addDouble((Float) value);
      case DOUBLE -> vector.addDouble((Double) value);
      case DECIMAL -> vector.addDecimal((BigDecimal) value);
      case NUMERIC, JSON ->
          ValueParser.add(
              vector, value instanceof BigDecimal number ? number.toPlainString() : textOf(value));
      case TEXT -> vector.addString(textOf(value));
      case UUID -> ValueParser.add(vector, ((UUID) value).toString());
      case BINARY, WIRE -> vector.addBytes((byte[]) value);
      case DATE -> vector.addLong(daysOf((LocalDate) value));
      case TIME -> vector.addLong(microsOf((LocalTime) value));
      case TIMESTAMP -> vector.addLong(microsOf((LocalDateTime) value));
      case TIMESTAMPTZ ->
          vector.addLong(
              microsOf(
                  value instanceof ReadableInstant joda
                      ? Instant.ofEpochMilli(joda.getMillis())
                      : (Instant) value));
      case LIST -> {
        ((Iterable<?>) value).forEach(item -> add(vector.items(), item));
        vector.endList();
      }
    }
  }

  /** Java would write half of a surrogate pair as a question mark. */
  private static String textOf(Object value) {
    String text = (String) value;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new ValueException("the text has half of a surrogate pair, which is not Unicode");
      }
    }
    return text;
  }

  private static long daysOf(LocalDate date) {
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return Long.signum(date.toEpochDay()) * DateTimes.INFINITE_DAYS;
    }
    return Math.toIntExact(date.toEpochDay());
  }

  private static long microsOf(LocalTime time) {
    return time.equals(LocalTime.MAX)
        ? DateTimes.MICROS_PER_DAY
        : wholeMicros(time.toNanoOfDay(), time);
  }

  private static long microsOf(LocalDateTime time) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return Integer.signum(time.getYear()) * DateTimes.INFINITE_MICROS;
    }
    return microsOf(time.toInstant(ZoneOffset.UTC));
  }

  private static long microsOf(Instant time) {
    if (!time.isBefore(LATEST_INSTANT) || time.equals(Instant.MIN)) {
      return Long.signum(time.getEpochSecond()) * DateTimes.INFINITE_MICROS;
    }
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), MICROS_PER_SECOND),
        wholeMicros(time.getNano(), time));
  }

  private static long wholeMicros(long nanos, Object time) {
    if (nanos % NANOS_PER_MICRO != 0) {
      throw new ValueException(time + " has a fraction of a microsecond, which no target keeps");
    }
    return nanos / NANOS_PER_MICRO;
  }
}
