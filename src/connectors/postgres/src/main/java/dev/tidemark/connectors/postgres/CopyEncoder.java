package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.stream.IntStream;

/** Encodes rows in the binary form of COPY, in the types of {@link PostgresTypes#staged}. */
final class CopyEncoder {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int FIXED_ROOM = 64;

  private static final Map<String, Integer> NOT_FINITE =
      Map.of("NaN", 0xC000, "Infinity", 0xD000, "-Infinity", 0xF000);

  private static final VarHandle LITTLE_INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Schema schema;
  private final int[] itemOids;
  private final boolean[] isWire;
  private ByteBuffer buffer = ByteBuffer.allocate(1 << 18);

  CopyEncoder(Schema schema) {
    this.schema = schema;
    itemOids = schema.columns().stream().mapToInt(CopyEncoder::itemOid).toArray();
    isWire = new boolean[schema.size()];
    IntStream.range(0, isWire.length)
        .forEach(column -> isWire[column] = schema.get(column).kind() == TypeKind.WIRE);
    buffer.put(SIGNATURE).putLong(0);
  }

  private static int itemOid(Column column) {
    String staged = PostgresTypes.staged(column);
    if (column.kind() != TypeKind.LIST) {
      return 0;
    }
    if (staged.matches("(character|bpchar).*")) {
      return staged.startsWith("character varying") ? 1043 : 1042;
    }
    return PostgresTypes.oid(column.type().item());
  }

  /** Returns the bytes that were encoded since the buffer was last cleared. */
  ByteBuffer buffer() {
    return buffer;
  }

  void row(Batch batch, int row, long tag) {
    reserve(0).putShort((short) (itemOids.length + 1));
    for (int column = copyWireValues(batch, row, 0);
        column < itemOids.length;
        column = copyWireValues(batch, row, column + 1)) {
      try {
        field(batch.vector(column), row, itemOids[column]);
      } catch (ValueException e) {
        throw e.in(
            schema.get(column).name(), "correct the value at the source, or convert it in the SQL");
      }
    }
    reserve(0).putInt(Long.BYTES).putLong(tag);
  }

  /**
   * Copies values that are still in wire format, starting at a column, and returns the first column
   * that was not copied. Most values take this path, so it writes to the buffer's array directly.
   */
  private int copyWireValues(Batch batch, int row, int first) {
    byte[] out = buffer.array();
    int at = buffer.position();
    int column = first;
    for (; column < isWire.length && isWire[column]; column++) {
      Vector vector = batch.vector(column);
      int[] offsets = vector.offsets();
      int length = offsets[row + 1] - offsets[row];
      if (length > out.length - at - FIXED_ROOM) {
        break;
      }
      int lengthField = length == 0 && vector.isNull(row) ? -1 : length;
      LITTLE_INTS.set(
          out, at, lengthField >>> 8 == 0 ? lengthField << 24 : Integer.reverseBytes(lengthField));
      at += Integer.BYTES;
      byte[] data = vector.data();
      if (length <= Long.BYTES && offsets[row] + Long.BYTES <= data.length) {
        WORDS.set(out, at, (long) WORDS.get(data, offsets[row]));
      } else {
        System.arraycopy(data, offsets[row], out, at, length);
      }
      at += length;
    }
    buffer.position(at);
    return column;
  }

  void end() {
    reserve(0).putShort((short) -1);
  }

  private void field(Vector vector, int row, int itemOid) {
    ByteBuffer out = reserve(0);
    if (vector.isNull(row)) {
      out.putInt(-1);
      return;
    }
    switch (vector.type().kind()) {
      case BOOLEAN -> out.putInt(1).put((byte) vector.getLong(row));
      case SMALLINT -> out.putInt(Short.BYTES).putShort((short) vector.getLong(row));
      case INTEGER -> out.putInt(Integer.BYTES).putInt((int) vector.getLong(row));
      case BIGINT, DOUBLE, TIME -> out.putInt(Long.BYTES).putLong(vector.getLong(row));
      case FLOAT -> out.putInt(Float.BYTES).putFloat((float) vector.getDouble(row));
      case DATE -> out.putInt(Integer.BYTES).putInt(days(vector.getLong(row)));
      case TIMESTAMP, TIMESTAMPTZ -> out.putInt(Long.BYTES).putLong(micros(vector.getLong(row)));
      case DECIMAL, NUMERIC -> numeric(ValueFormatter.of(vector, row));
      case LIST -> list(vector, row, itemOid);
      case TEXT -> text(vector, row);
      default -> bytes(vector, row);
    }
  }

  private void bytes(Vector vector, int row) {
    int length = vector.length(row);
    reserve(length).putInt(length).put(vector.data(), vector.start(row), length);
  }

  private static int days(long days) {
    return (int) since2000(days, DateTimes.INFINITE_DAYS, PostgresTypes.EPOCH_DAYS);
  }

  private static long micros(long micros) {
    return since2000(micros, DateTimes.INFINITE_MICROS, PostgresTypes.EPOCH_MICROS);
  }

  private static long since2000(long value, long infinite, long epoch) {
    if (value == infinite || value == -infinite) {
      return value > 0 ? value : value - 1;
    }
    return value - epoch;
  }

  private void text(Vector vector, int row) {
    byte[] data = vector.data();
    int start = vector.start(row);
    int length = vector.length(row);
    for (int i = start; i < start + length; i++) {
      if (data[i] == 0) {
        throw new ValueException("the character U+0000, which PostgreSQL text cannot store");
      }
    }
    bytes(vector, row);
  }

  /** Groups the digits in fours on either side of the point. The server trims spare zeros. */
  private void numeric(String plain) {
    Integer special = NOT_FINITE.get(plain);
    if (special != null) {
      buffer.putInt(8).putInt(0).putShort(special.shortValue()).putShort((short) 0);
      return;
    }
    int first = plain.startsWith("-") ? 1 : 0;
    int point = plain.indexOf('.') < 0 ? plain.length() : plain.indexOf('.');
    int scale = Math.max(0, plain.length() - point - 1);
    int whole = (point - first + 3) / CopyDecoder.BASE_DIGITS;
    int count = whole + (scale + 3) / CopyDecoder.BASE_DIGITS;
    ByteBuffer out = reserve(2 * count).putInt(8 + 2 * count);
    out.putShort((short) count)
        .putShort((short) (whole - 1))
        .putShort((short) (first * CopyDecoder.NEGATIVE))
        .putShort((short) scale);
    int at = point - whole * CopyDecoder.BASE_DIGITS;
    for (int group = 0; group < count; group++) {
      at += at == point ? 1 : 0;
      int digits = 0;
      for (int end = at + CopyDecoder.BASE_DIGITS; at < end; at++) {
        digits = digits * 10 + (at >= first && at < plain.length() ? plain.charAt(at) - '0' : 0);
      }
      out.putShort((short) digits);
    }
  }

  private void list(Vector vector, int row, int itemOid) {
    if (vector.type().item().kind() == TypeKind.LIST) {
      byte[] json = ValueFormatter.json(vector, row).getBytes(UTF_8);
      reserve(json.length).putInt(json.length).put(json);
      return;
    }
    int start = buffer.position();
    buffer.putInt(0).putInt(1).putInt(1).putInt(itemOid).putInt(vector.length(row)).putInt(1);
    for (int i = 0; i < vector.length(row); i++) {
      field(vector.items(), vector.start(row) + i, 0);
    }
    buffer.putInt(start, buffer.position() - start - Integer.BYTES);
  }

  /** Returns the buffer, grown if needed to hold this many bytes and some fixed-size fields. */
  private ByteBuffer reserve(int bytes) {
    if (buffer.remaining() < bytes + FIXED_ROOM) {
      buffer = ByteBuffer.allocate(2 * buffer.position() + bytes + FIXED_ROOM).put(buffer.flip());
    }
    return buffer;
  }
}
