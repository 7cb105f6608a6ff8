package dev.tidemark.io;

import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.nio.ByteBuffer;

/**
 * Converts a vector's values to bytes and back. Each value is a NULL flag, followed by a long, by
 * bytes, or by the items of a list.
 */
public final class VectorCodec {
  private VectorCodec() {}

  /** Returns an upper bound for the encoded size of the vector. */
  public static int sizeOf(Vector vector) {
    return vector.size() * (1 + Long.BYTES)
        + (vector.type().kind() == TypeKind.LIST ? sizeOf(vector.items()) : vector.bytes());
  }

  /** Writes {@code count} values, from the row {@code start}. */
  public static void put(Vector vector, int start, int count, ByteBuffer bytes) {
    boolean fixed = vector.type().fitsLong();
    for (int row = start; row < start + count; row++) {
      bytes.put((byte) (vector.isNull(row) ? 0 : 1));
      if (vector.isNull(row)) {
        continue;
      }
      if (fixed) {
        bytes.putLong(vector.getLong(row));
      } else if (vector.type().kind() == TypeKind.LIST) {
        put(
            vector.items(),
            vector.start(row),
            vector.length(row),
            bytes.putInt(vector.length(row)));
      } else {
        bytes.putInt(vector.length(row)).put(vector.data(), vector.start(row), vector.length(row));
      }
    }
  }

  /** Adds the next {@code count} values to a vector. */
  public static void get(ByteBuffer bytes, int count, Vector vector) {
    boolean fixed = vector.type().fitsLong();
    for (int row = 0; row < count; row++) {
      if (bytes.get() == 0) {
        vector.addNull();
      } else if (fixed) {
        vector.addLong(bytes.getLong());
      } else if (vector.type().kind() == TypeKind.LIST) {
        get(bytes, bytes.getInt(), vector.items());
        vector.endList();
      } else {
        int length = bytes.getInt();
        vector.addBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), length);
        bytes.position(bytes.position() + length);
      }
    }
  }
}
