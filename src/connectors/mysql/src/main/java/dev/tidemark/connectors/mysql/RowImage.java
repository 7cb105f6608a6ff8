package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;

/** Locates the values of one row in a row event, without decoding them. */
final class RowImage {
  private final List<BinlogColumnFormat> formats;
  private final int[] starts;

  /** A length below zero is NULL. */
  private final int[] lengths;

  RowImage(List<BinlogColumnFormat> formats) {
    this.formats = formats;
    starts = new int[formats.size()];
    lengths = new int[formats.size()];
  }

  /** Reads an event's column count and column bitmaps, and returns whether all are logged. */
  static boolean hasAllColumns(ByteBuffer in, int columns, boolean isUpdate) {
    int count = BinlogBytes.packedInt(in);
    boolean isWhole = count == columns;
    for (int left = isUpdate ? 2 : 1; left > 0; left--) {
      isWhole &=
          BitSet.valueOf(BinlogBytes.bytes(in, (count + 7) / Byte.SIZE)).nextClearBit(0) >= count;
    }
    return isWhole;
  }

  /** Locates the values of the next row, and moves past it. */
  void read(ByteBuffer in) {
    int nulls = in.position();
    in.position(nulls + (formats.size() + 7) / Byte.SIZE);
    for (int i = 0; i < starts.length; i++) {
      lengths[i] =
          (in.get(nulls + i / Byte.SIZE) >> i % Byte.SIZE & 1) != 0
              ? -1
              : formats.get(i).readLength(in);
      starts[i] = in.position();
      in.position(starts[i] + Math.max(0, lengths[i]));
    }
  }

  int start(int column) {
    return starts[column];
  }

  int length(int column) {
    return lengths[column];
  }

  /** Whether another row of the same event has other bytes in a column. */
  boolean differs(RowImage other, ByteBuffer in, int column) {
    return lengths[column] != other.lengths[column]
        || !value(in, column).equals(other.value(in, column));
  }

  private ByteBuffer value(ByteBuffer in, int column) {
    return in.slice(starts[column], Math.max(0, lengths[column]));
  }
}
