package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Holds the text values of one row of a {@code pgoutput} message. It is reused for each row. */
final class PgOutputTuple {
  private static final int NULL = -1;
  private static final int UNCHANGED = -2;

  private byte[] bytes = new byte[0];
  private int[] starts = new int[0];
  private int[] lengths = new int[0];
  private boolean isWhole;

  /** {@code whole} is false if the tuple has only the key columns. */
  PgOutputTuple read(ByteBuffer message, boolean whole) {
    int count = message.getShort();
    if (count > starts.length) {
      starts = new int[count];
      lengths = new int[count];
    }
    int offset = message.arrayOffset();
    bytes = message.array();
    isWhole = whole;
    for (int i = 0; i < count; i++) {
      byte kind = message.get();
      lengths[i] = kind == 'n' ? NULL : kind == 'u' ? UNCHANGED : message.getInt();
      starts[i] = offset + message.position();
      message.position(message.position() + Math.max(0, lengths[i]));
    }
    return this;
  }

  /** Whether the log omitted a large value because the update did not change it. */
  boolean isUnchanged(int column) {
    return lengths[column] == UNCHANGED;
  }

  /** Whether the tuple has the column's value, which may be NULL. */
  boolean hasValue(int column) {
    return lengths[column] >= 0 || (isWhole && lengths[column] == NULL);
  }

  boolean isSame(int column, PgOutputTuple other) {
    return lengths[column] == other.lengths[column]
        && (lengths[column] < 0
            || Arrays.equals(
                bytes,
                starts[column],
                starts[column] + lengths[column],
                other.bytes,
                other.starts[column],
                other.starts[column] + lengths[column]));
  }

  /** Null for NULL, and for a value that was left out. */
  @Nullable String text(int column) {
    return lengths[column] < 0 ? null : new String(bytes, starts[column], lengths[column], UTF_8);
  }

  void decode(int column, PostgresTextDecoder decoder, Vector into) {
    if (lengths[column] < 0) {
      into.addNull();
    } else {
      decoder.add(into, bytes, starts[column], lengths[column]);
    }
  }
}
