package dev.tidemark.spi.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a batch. {@link TypeKind} says which of longs, bytes or a child
 * vector holds them. The arrays are reused: what a getter returns is valid until the next change.
 */
public final class Vector {
  public static final int MAX_VALUE_BYTES = 64 << 20;

  private static final int INITIAL_ROWS = 64;
  private static final int WIDE_DECIMAL_BYTES = 16;

  private final DataType type;
  private final boolean fixed;
  private final @Nullable Vector items;
  private boolean[] nulls = new boolean[INITIAL_ROWS];
  private long[] longs;
  private int[] offsets;
  private byte[] data = new byte[0];
  private int size;
  private int nullCount;

  public Vector(DataType type) {
    this.type = type;
    fixed = type.fitsLong();
    items = type.kind() == TypeKind.LIST ? new Vector(type.item()) : null;
    longs = new long[fixed ? INITIAL_ROWS : 0];
    offsets = new int[fixed ? 1 : INITIAL_ROWS + 1];
  }

  /** So many values of a type that {@link DataType#fitsLong}. */
  public static Vector of(DataType type, int rows, IntToLongFunction value) {
    Vector vector = new Vector(type);
    for (int row = 0; row < rows; row++) {
      vector.addLong(value.applyAsLong(row));
    }
    return vector;
  }

  public static Vector nulls(DataType type, int rows) {
    Vector vector = new Vector(type);
    while (vector.size() < rows) {
      vector.addNull();
    }
    return vector;
  }

  public DataType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public int nullCount() {
    return nullCount;
  }

  public boolean isNull(int row) {
    return nulls[row];
  }

  public long getLong(int row) {
    return longs[row];
  }

  public double getDouble(int row) {
    return Double.longBitsToDouble(longs[row]);
  }

  /**
   * The values of a type that {@link DataType#fitsLong}, with 0 for NULL. Only the first {@link
   * #size} count.
   */
  public long[] longs() {
    return longs;
  }

  /** Where each value of another type starts, and then where the last one ends. */
  public int[] offsets() {
    return offsets;
  }

  /** The bytes of all values, end to end. */
  public byte[] data() {
    return data;
  }

  /** Where a value starts in {@link #data}, or a list in {@link #items}. */
  public int start(int row) {
    return offsets[row];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  /** The items of all lists, end to end. */
  public Vector items() {
    return requireNonNull(items);
  }

  public byte[] getBytes(int row) {
    return Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
  }

  public String getString(int row) {
    return new String(data, offsets[row], length(row), UTF_8);
  }

  public BigDecimal getDecimal(int row) {
    return fixed
        ? BigDecimal.valueOf(longs[row], type.scale())
        : new BigDecimal(new BigInteger(data, offsets[row], length(row)), type.scale());
  }

  /** The bytes that values of varying length take. */
  public int bytes() {
    if (items != null) {
      return items.bytes() + items.size() * Long.BYTES;
    }
    return fixed ? 0 : offsets[size];
  }

  /** The same for one value. */
  public int bytes(int row) {
    return bytesBetween(row, row + 1);
  }

  private int bytesBetween(int start, int end) {
    if (fixed) {
      return 0;
    }
    int length = offsets[end] - offsets[start];
    return items == null
        ? length
        : items.bytesBetween(offsets[start], offsets[end]) + length * Long.BYTES;
  }

  public void addNull() {
    makeRoom();
    if (fixed) {
      longs[size] = 0;
    } else {
      offsets[size + 1] = offsets[size];
    }
    nulls[size++] = true;
    nullCount++;
  }

  public void addLong(long value) {
    if (size == nulls.length) {
      growRows();
    }
    longs[size++] = value;
  }

  public void addDouble(double value) {
    addLong(Double.doubleToRawLongBits(value));
  }

  public void addBytes(byte[] source, int start, int length) {
    if (size == nulls.length) {
      growRows();
    }
    int at = offsets[size];
    int end = at + length;
    if (end > data.length || length > MAX_VALUE_BYTES) {
      growData(end, length);
    }
    System.arraycopy(source, start, data, at, length);
    offsets[++size] = end;
  }

  public void addBytes(byte[] value) {
    addBytes(value, 0, value.length);
  }

  public void addString(String value) {
    if (value.length() > MAX_VALUE_BYTES) {
      throw LargeValueErrors.pastLimit(value.length());
    }
    addBytes(value.getBytes(UTF_8));
  }

  /** Adds a number that this vector's decimal type holds with no rounding. */
  public void addDecimal(BigDecimal value) {
    BigDecimal bare = value.signum() == 0 ? BigDecimal.ZERO : value.stripTrailingZeros();
    long wholeDigits = value.signum() == 0 ? 0 : (long) bare.precision() - bare.scale();
    if (bare.scale() > type.scale() || wholeDigits > type.precision() - type.scale()) {
      throw ValueException.notA(value.toString(), type);
    }
    BigInteger unscaled = bare.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
    if (fixed) {
      addLong(unscaled.longValueExact());
      return;
    }
    byte[] digits = unscaled.toByteArray();
    byte[] padded = new byte[WIDE_DECIMAL_BYTES];
    Arrays.fill(padded, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(digits, 0, padded, padded.length - digits.length, digits.length);
    addBytes(padded);
  }

  /** Adds all that a buffer has left. */
  public void addLongs(LongBuffer values) {
    int count = values.remaining();
    makeRoom(count);
    values.get(longs, size, count);
    size += count;
  }

  /**
   * Adds values that lie end to end. {@code edges} has where each starts in {@code bytes}, and
   * where the last one ends.
   */
  public void addAllBytes(IntBuffer edges, ByteBuffer bytes) {
    int count = edges.remaining() - 1;
    makeRoom(count);
    int start = offsets[size];
    int first = edges.get();
    edges.get(offsets, size + 1, count);
    int longest = 0;
    for (int row = size + 1; row <= size + count; row++) {
      offsets[row] += start - first;
      longest = Math.max(longest, offsets[row] - offsets[row - 1]);
    }
    int end = offsets[size + count];
    if (end > data.length || longest > MAX_VALUE_BYTES) {
      growData(end, longest);
    }
    bytes.get(first, data, start, end - start);
    size += count;
  }

  /** Makes NULL of a value that was added in bulk, and that has no bytes. */
  public void setNull(int row) {
    if (fixed) {
      longs[row] = 0;
    }
    nulls[row] = true;
    nullCount++;
  }

  /** Adds a list of whatever was added to {@link #items} since the last one. */
  public void endList() {
    makeRoom();
    offsets[++size] = items().size();
  }

  /** Copies a value from a vector of the same type. */
  public void addFrom(Vector source, int row) {
    if (source.isNull(row)) {
      addNull();
    } else if (fixed) {
      addLong(source.getLong(row));
    } else if (items == null) {
      addBytes(source.data, source.start(row), source.length(row));
    } else {
      for (int i = 0; i < source.length(row); i++) {
        items.addFrom(source.items(), source.start(row) + i);
      }
      endList();
    }
  }

  /**
   * Copies the rows from {@code start} to before {@code end}, from a vector that holds values as
   * this one does.
   */
  public void addRange(Vector source, int start, int end) {
    int count = end - start;
    makeRoom(count);
    if (fixed) {
      System.arraycopy(source.longs, start, longs, size, count);
    } else {
      int first = source.offsets[start];
      int length = source.offsets[end] - first;
      int base = offsets[size];
      if (items != null) {
        items.addRange(source.items(), first, first + length);
      } else {
        if (base + length > data.length) {
          growData(base + length, 0);
        }
        System.arraycopy(source.data, first, data, base, length);
      }
      for (int i = 1; i <= count; i++) {
        offsets[size + i] = source.offsets[start + i] - first + base;
      }
    }
    for (int i = 0; source.nullCount > 0 && i < count; i++) {
      nulls[size + i] = source.nulls[start + i];
      nullCount += nulls[size + i] ? 1 : 0;
    }
    size += count;
  }

  /** Takes back all that was added after the first rows, even part of a list. */
  public void truncate(int rows) {
    while (size > rows) {
      nullCount -= nulls[--size] ? 1 : 0;
      nulls[size] = false;
    }
    if (items != null) {
      items.truncate(offsets[size]);
    }
  }

  public void clear() {
    if (nullCount > 0) {
      Arrays.fill(nulls, 0, size, false);
    }
    size = 0;
    nullCount = 0;
    if (items != null) {
      items.clear();
    }
  }

  private void makeRoom() {
    if (size == nulls.length) {
      growRows();
    }
  }

  private void makeRoom(int more) {
    while (size + more > nulls.length) {
      growRows();
    }
  }

  private void growRows() {
    nulls = Arrays.copyOf(nulls, nulls.length * 2);
    if (fixed) {
      longs = Arrays.copyOf(longs, nulls.length);
    } else {
      offsets = Arrays.copyOf(offsets, nulls.length + 1);
    }
  }

  private void growData(int needed, int valueLength) {
    if (valueLength > MAX_VALUE_BYTES) {
      throw LargeValueErrors.pastLimit(valueLength);
    }
    data = Arrays.copyOf(data, Math.max(needed, Math.min(data.length * 2, MAX_VALUE_BYTES)));
  }
}
