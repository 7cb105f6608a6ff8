package dev.tidemark.connectors.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Some consecutive plain rows of a CSV file, as positions in the lexer's buffer. A <em>plain</em>
 * row has one line and the expected number of fields, and no field needs unescaping. Such rows are
 * handled a column at a time, which is several times faster than a row at a time.
 */
final class CsvBlock {
  /** The length of a field that is NULL. */
  static final int NULL = -1;

  private static final int MAX_FIELDS = 1 << 13;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final int columns;

  /** Each field's start and length, row after row. */
  final int[] starts;

  final int[] lengths;
  byte[] data = new byte[0];
  int rows;

  private final byte delimiter;
  private final byte quote;
  private final RawRecord single = new RawRecord();
  private long firstLine;

  /** The bytes of the last scanned row, and a few after it, joined by OR. */
  private long allBytes;

  /** {@code bytes} is the size of the lexer's buffer, which limits the number of fields. */
  CsvBlock(int columns, byte delimiter, byte quote, int bytes) {
    this.columns = columns;
    this.delimiter = delimiter;
    this.quote = quote;
    starts = new int[Math.max(columns, Math.min(MAX_FIELDS, bytes))];
    lengths = new int[starts.length];
  }

  void clear(byte[] buffer, long line) {
    data = buffer;
    firstLine = line;
    rows = 0;
  }

  boolean isFull() {
    return (rows + 1) * columns > starts.length;
  }

  /**
   * Finds the fields of the row after the last, without counting that row.
   *
   * @return where the next row starts, or -1 if this row is not plain or is too near the limit
   */
  int scanRow(int from, int limit) {
    byte[] bytes = data;
    int last = limit - Long.BYTES - 2;
    int field = rows * columns;
    int endField = field + columns;
    allBytes = 0;
    for (int at = from; field < endField && at < last; field++) {
      boolean isQuoted = bytes[at] == quote;
      int start = isQuoted ? at + 1 : at;
      at = find(isQuoted ? quote : delimiter, start, last);
      if (at < 0 || (isQuoted && bytes[at] != quote)) {
        return -1;
      }
      starts[field] = start;
      lengths[field] = at == start && !isQuoted ? NULL : at - start;
      at += isQuoted ? 1 : 0;
      byte after = bytes[at++];
      if (after != delimiter) {
        boolean endsRow = field + 1 == endField && (after == '\n' || after == '\r');
        return endsRow ? at + (after == '\r' && bytes[at] == '\n' ? 1 : 0) : -1;
      }
    }
    return -1;
  }

  /**
   * Returns the position of the first {@code stop} or line end, or -1. It tests 8 bytes at once.
   */
  private int find(byte stop, int from, int last) {
    byte[] bytes = data;
    long stops = stop * LOW_BITS;
    for (int at = from; at < last; ) {
      long word = (long) WORDS.get(bytes, at);
      allBytes |= word;
      long others = word ^ stops;
      long found =
          (((others - LOW_BITS) & ~others) | ((word - ('\r' + 1) * LOW_BITS) & ~word)) & HIGH_BITS;
      if (found == 0) {
        at += Long.BYTES;
        continue;
      }
      // The product has the number of the lowest byte that was found in its highest byte.
      at += (int) ((((found & -found) >>> 7) * 0x0001020304050607L) >>> 56);
      byte b = bytes[at];
      if (b == stop || b == '\n' || b == '\r') {
        return at;
      }
      at++;
    }
    return -1;
  }

  /** Whether the last scanned row is certainly ASCII. */
  boolean isAscii() {
    return (allBytes & HIGH_BITS) == 0;
  }

  /** Makes NULL of each unquoted field with this text, and not of the empty fields. */
  void markNulls(byte[] text) {
    for (int i = 0; i < rows * columns; i++) {
      int start = starts[i];
      if (lengths[i] == NULL) {
        lengths[i] = 0;
      } else if (lengths[i] == text.length
          && (start == 0 || data[start - 1] != quote)
          && Arrays.equals(data, start, start + text.length, text, 0, text.length)) {
        lengths[i] = NULL;
      }
    }
  }

  /** Returns one field that is not NULL as the only field of a record, for the general code. */
  RawRecord asRecord(int field) {
    single.clear(firstLine + field / columns);
    single.append(data, starts[field], lengths[field]);
    single.endField(RawRecord.Form.BARE, 0);
    return single;
  }
}
