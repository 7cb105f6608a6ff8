package dev.tidemark.parquet;

import static org.apache.parquet.column.Encoding.PLAIN;
import static org.apache.parquet.column.Encoding.RLE;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** Encodes a vector as one data page: first which rows are NULL, then the PLAIN values. */
final class PageEncoder {
  private static final int HEADER_ROOM = 32;
  private static final int QUICK_BYTES = 32;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final int BOUND_BYTES = 128;
  private static final VarHandle LENGTHS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ByteBuffer page = ByteBuffer.allocate(0);
  private long[] nonNull = new long[0];
  private int[] narrowed = new int[0];

  /** Writes the page, and returns its size before compression. */
  long write(Vector column, ColumnDescriptor descriptor, PageWriter writer) throws IOException {
    PrimitiveType type = descriptor.getPrimitiveType();
    Vector vector = column;
    while (vector.type().kind() == TypeKind.LIST) {
      vector = vector.items();
    }
    PageLevels levels =
        column.type().kind() == TypeKind.LIST ? new PageLevels(column, descriptor) : null;
    byte[] listLevels = levels == null ? new byte[0] : levels.bytes();
    int rows = vector.size();
    int entries = levels == null ? rows : levels.count();
    int most = HEADER_ROOM + listLevels.length + rows * (Long.BYTES + 1) + vector.bytes();
    if (page.capacity() < most) {
      page =
          ByteBuffer.allocate(most + Math.min(most, Batch.MAX_BYTES) / 4)
              .order(ByteOrder.LITTLE_ENDIAN);
    }
    page.clear();
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls((long) entries - rows + vector.nullCount());
    if (levels != null) {
      page.put(listLevels);
    } else if (descriptor.getMaxDefinitionLevel() > 0) {
      putLevels(vector);
    }
    if (vector.nullCount() < rows) {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> putBooleans(vector, statistics);
        case INT32 -> putIntegers(vector, true, statistics);
        case INT64 -> putIntegers(vector, false, statistics);
        case FLOAT -> putFloats(vector, true, statistics);
        case DOUBLE -> putFloats(vector, false, statistics);
        case BINARY -> putBytes(vector, statistics);
        default -> putWide(vector, type.getTypeLength(), statistics);
      }
    }
    BytesInput bytes = BytesInput.from(page.array(), 0, page.position());
    writer.writePage(bytes, entries, column.size(), statistics, null, null, RLE, RLE, PLAIN);
    return page.position();
  }

  /** Writes the definition levels after their length: a run of ones, or one bit for each row. */
  private void putLevels(Vector vector) {
    int rows = vector.size();
    page.putInt(0);
    if (vector.nullCount() == 0) {
      putVarint(rows << 1);
      page.put((byte) 1);
    } else {
      putVarint((rows + 7) / 8 * 2 + 1);
      for (int first = 0; first < rows; first += 8) {
        int bits = 0;
        for (int row = first, end = Math.min(rows, first + 8); row < end; row++) {
          bits |= vector.isNull(row) ? 0 : 1 << (row - first);
        }
        page.put((byte) bits);
      }
    }
    page.putInt(0, page.position() - Integer.BYTES);
  }

  private void putVarint(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      page.put((byte) (rest | 0x80));
    }
    page.put((byte) rest);
  }

  private void putBooleans(Vector vector, Statistics<?> statistics) {
    int bits = 0;
    int count = 0;
    int trues = 0;
    for (int row = 0; row < vector.size(); row++) {
      if (!vector.isNull(row)) {
        int bit = (int) vector.getLong(row);
        trues += bit;
        bits |= bit << (count++ & 7);
        if ((count & 7) == 0) {
          page.put((byte) bits);
          bits = 0;
        }
      }
    }
    if ((count & 7) != 0) {
      page.put((byte) bits);
    }
    statistics.updateStats(trues > 0);
    statistics.updateStats(trues == count);
  }

  private void putIntegers(Vector vector, boolean narrow, Statistics<?> statistics) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    int count = nonNull(vector);
    long[] values = nonNull;
    for (int i = 0; i < count; i++) {
      min = values[i] < min ? values[i] : min;
      max = values[i] > max ? values[i] : max;
    }
    putNonNull(count, narrow);
    if (narrow) {
      statistics.updateStats((int) min);
      statistics.updateStats((int) max);
    } else {
      statistics.updateStats(min);
      statistics.updateStats(max);
    }
  }

  /** Copies the values that are not NULL to {@code nonNull}, and returns their number. */
  private int nonNull(Vector vector) {
    int rows = vector.size();
    long[] values = vector.longs();
    if (nonNull.length < rows) {
      nonNull = new long[rows];
      narrowed = new int[rows];
    }
    if (vector.nullCount() == 0) {
      System.arraycopy(values, 0, nonNull, 0, rows);
      return rows;
    }
    int count = 0;
    for (int row = 0; row < rows; row++) {
      nonNull[count] = values[row];
      count += vector.isNull(row) ? 0 : 1;
    }
    return count;
  }

  /** Writes the values as one array, which is many times faster than one by one. */
  private void putNonNull(int count, boolean narrow) {
    if (narrow) {
      for (int i = 0; i < count; i++) {
        narrowed[i] = (int) nonNull[i];
      }
      page.asIntBuffer().put(narrowed, 0, count);
    } else {
      page.asLongBuffer().put(nonNull, 0, count);
    }
    page.position(page.position() + count * (narrow ? Integer.BYTES : Long.BYTES));
  }

  /**
   * One NaN makes the maximum NaN. The minimum stays a number, because DataFusion sorts NaN last
   * and would skip all the rows for a minimum of NaN.
   */
  private void putFloats(Vector vector, boolean narrow, Statistics<?> statistics) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    int count = nonNull(vector);
    for (int i = 0; i < count; i++) {
      double value = Double.longBitsToDouble(nonNull[i]);
      if (!(value > min && value < max)) {
        min = Double.isNaN(value) ? min : Math.min(min, value);
        max = Math.max(max, value);
      }
      nonNull[i] = narrow ? Float.floatToRawIntBits((float) value) : nonNull[i];
    }
    putNonNull(count, narrow);
    if (narrow) {
      statistics.updateStats((float) min);
      statistics.updateStats((float) max);
    } else {
      statistics.updateStats(min);
      statistics.updateStats(max);
    }
  }

  private void putBytes(Vector vector, Statistics<?> statistics) {
    byte[] data = vector.data();
    int[] offsets = vector.offsets();
    byte[] out = page.array();
    int at = page.arrayOffset() + page.position();
    int min = -1;
    int max = -1;
    for (int row = 0; row < vector.size(); row++) {
      if (!vector.isNull(row)) {
        int length = offsets[row + 1] - offsets[row];
        LENGTHS.set(out, at, length);
        System.arraycopy(data, offsets[row], out, at + Integer.BYTES, length);
        at += Integer.BYTES + length;
        if (min < 0) {
          min = row;
          max = row;
        } else if (compare(data, offsets, row, min) < 0) {
          min = row;
        } else if (compare(data, offsets, row, max) > 0) {
          max = row;
        }
      }
    }
    page.position(at - page.arrayOffset());
    statistics.updateStats(bound(vector, min, false, statistics.type()));
    statistics.updateStats(bound(vector, max, true, statistics.type()));
  }

  /**
   * Returns a short lower or upper bound for a value. The file writer keeps the statistics of every
   * row group in memory until the end, so they must not hold large values.
   */
  private static Binary bound(Vector vector, int row, boolean isUpper, PrimitiveType type) {
    if (vector.length(row) <= 2 * BOUND_BYTES) {
      return Binary.fromConstantByteArray(vector.getBytes(row));
    }
    int start = vector.start(row);
    int end = start + 2 * BOUND_BYTES;
    // Text is cut between characters, and a character continues for at most three bytes.
    for (int i = 0; i < 3 && (vector.data()[end] & 0xC0) == 0x80; i++) {
      end--;
    }
    Binary prefix = Binary.fromConstantByteArray(Arrays.copyOfRange(vector.data(), start, end));
    if (!isUpper) {
      return prefix;
    }
    Binary raised = BinaryTruncator.getTruncator(type).truncateMax(prefix, BOUND_BYTES);
    return raised.length() <= BOUND_BYTES
        ? raised
        : Binary.fromConstantByteArray(vector.getBytes(row));
  }

  /** Compares eight bytes at a time: most values differ early, and the JDK starts slowly. */
  private static int compare(byte[] data, int[] offsets, int left, int right) {
    int from = offsets[left];
    int other = offsets[right];
    int length = offsets[left + 1] - from;
    int otherLength = offsets[right + 1] - other;
    int shared = length < otherLength ? length : otherLength;
    int last = data.length - Long.BYTES - (from > other ? from : other);
    for (int i = 0; i <= last && i < QUICK_BYTES; i += Long.BYTES) {
      long word = (long) WORDS.get(data, from + i);
      long otherWord = (long) WORDS.get(data, other + i);
      long different =
          (word ^ otherWord) & (shared - i >= Long.BYTES ? -1 : (1L << (8 * (shared - i))) - 1);
      if (different != 0) {
        // Keeps the bytes up to the first that differs, which is then the most significant.
        long kept = ((((different - 1) ^ different) & LOW_BITS) * 0xFF);
        return (word & kept) + Long.MIN_VALUE < (otherWord & kept) + Long.MIN_VALUE ? -1 : 1;
      }
      if (shared - i <= Long.BYTES) {
        return length - otherLength;
      }
    }
    return Arrays.compareUnsigned(data, from, from + length, data, other, other + otherLength);
  }

  /** A wide decimal sorts as signed and a UUID as unsigned, so parquet-java compares these. */
  private void putWide(Vector vector, int width, Statistics<?> statistics) {
    // A decimal that is narrower than its 16 bytes loses only copies of its sign.
    for (int at = ParquetFormat.WIDE_BYTES - width;
        at < vector.bytes();
        at += ParquetFormat.WIDE_BYTES) {
      page.put(vector.data(), at, width);
      statistics.updateStats(Binary.fromReusedByteArray(vector.data(), at, width));
    }
  }
}
