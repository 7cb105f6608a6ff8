package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;

/** Encodes a batch as the tab-separated text that {@code LOAD DATA} reads. */
final class LoadDataEncoder {
  /** The end of the statement. In hex, it means the same in every {@code sql_mode}. */
  static final String FORMAT =
      "CHARACTER SET utf8mb4 FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A'";

  /** More than any number or time takes as text, with its separator. */
  private static final int FIXED_BYTES = 48;

  private static final long MICROS_PER_SECOND = 1_000_000;

  private byte[] text = new byte[0];
  private int length;
  private long lastDay = Long.MIN_VALUE;
  private byte[] lastDate = new byte[0];

  /** Whether a column gets the same value from this text as from a parameter of an INSERT. */
  static boolean supports(Column column, String sqlType) {
    String base = MySqlTypes.base(sqlType);
    return switch (column.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> MySqlTypes.bits(sqlType) > 0;
      case DECIMAL -> base.equals("decimal");
      case DOUBLE -> base.equals("double");
      case DATE, TIMESTAMP, TIMESTAMPTZ -> base.matches("date|datetime|timestamp");
      case TIME -> base.equals("time");
      case TEXT, UUID, NUMERIC, JSON -> base.matches("(var)?char|.*text|json");
      default -> false;
    };
  }

  /** Empty if a value needs the checks of an INSERT. The text is valid until the next call. */
  Optional<InputStream> encode(Batch batch, long maxValueBytes) {
    length = 0;
    int columns = batch.schema().size();
    for (int row = 0; row < batch.rows(); row++) {
      for (int column = 0; column < columns; column++) {
        reserve(FIXED_BYTES);
        if (!add(batch.vector(column), row, maxValueBytes)) {
          return Optional.empty();
        }
        text[length++] = (byte) (column + 1 < columns ? '\t' : '\n');
      }
    }
    return Optional.of(new ByteArrayInputStream(text, 0, length));
  }

  private boolean add(Vector vector, int row, long maxValueBytes) {
    if (vector.isNull(row)) {
      text[length++] = '\\';
      text[length++] = 'N';
      return true;
    }
    switch (vector.type().kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> addLong(vector.getLong(row));
      case DOUBLE -> {
        double value = vector.getDouble(row);
        addAscii(Double.toString(value));
        return Double.isFinite(value) && Double.compare(value, -0.0) != 0;
      }
      case DECIMAL -> {
        if (vector.type().fitsLong()) {
          // The server reads 1250e-2 as exactly 12.50.
          addLong(vector.getLong(row));
          text[length++] = 'e';
          addLong(-vector.type().scale());
        } else {
          addAscii(ValueFormatter.of(vector, row));
        }
      }
      case DATE -> {
        return addDate(vector.getLong(row));
      }
      case TIMESTAMP, TIMESTAMPTZ -> {
        return addTimestamp(vector.getLong(row));
      }
      case TEXT, JSON -> {
        if (vector.length(row) >= maxValueBytes) {
          return false;
        }
        addEscaped(vector.data(), vector.start(row), vector.length(row));
      }
      default -> addAscii(ValueFormatter.of(vector, row));
    }
    return true;
  }

  private boolean addDate(long day) {
    if (day < MySqlStaging.FIRST_DAY || day > MySqlStaging.LAST_DAY) {
      return false;
    }
    if (day != lastDay) {
      lastDay = day;
      lastDate = DateTimes.date(day).getBytes(UTF_8);
    }
    System.arraycopy(lastDate, 0, text, length, lastDate.length);
    length += lastDate.length;
    return true;
  }

  private boolean addTimestamp(long micros) {
    long day = Math.floorDiv(micros, DateTimes.MICROS_PER_DAY);
    if (!addDate(day)) {
      return false;
    }
    long ofDay = micros - day * DateTimes.MICROS_PER_DAY;
    int seconds = (int) (ofDay / MICROS_PER_SECOND);
    addDigits(' ', seconds / 3600, 2);
    addDigits(':', seconds / 60 % 60, 2);
    addDigits(':', seconds % 60, 2);
    addDigits('.', (int) (ofDay - seconds * MICROS_PER_SECOND), 6);
    return true;
  }

  private void addDigits(char before, int value, int digits) {
    text[length] = (byte) before;
    for (int i = digits, rest = value; i > 0; i--, rest /= 10) {
      text[length + i] = (byte) ('0' + rest % 10);
    }
    length += 1 + digits;
  }

  private void addLong(long value) {
    length = NumberOutput.outputLong(value, text, length);
  }

  private void addAscii(String value) {
    byte[] bytes = value.getBytes(ISO_8859_1);
    reserve(bytes.length + 1);
    System.arraycopy(bytes, 0, text, length, bytes.length);
    length += bytes.length;
  }

  private void addEscaped(byte[] data, int start, int count) {
    reserve(2 * count + 1);
    int end = start + count;
    int plain = start;
    while (plain < end && data[plain] > '\n' && data[plain] != '\\') {
      plain++;
    }
    byte[] out = text;
    System.arraycopy(data, start, out, length, plain - start);
    int at = length + plain - start;
    for (int i = plain; i < end; i++) {
      byte b = data[i];
      if (b == '\\' || b == '\t' || b == '\n') {
        out[at++] = '\\';
        b = (byte) (b == '\t' ? 't' : b == '\n' ? 'n' : b);
      }
      out[at++] = b;
    }
    length = at;
  }

  private void reserve(int bytes) {
    if (text.length - length < bytes) {
      text = Arrays.copyOf(text, length + length / 2 + bytes);
    }
  }
}
