package dev.tidemark.parquet;

import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;

/**
 * Encodes the repetition and definition levels of a vector of lists, which say where each innermost
 * item belongs. Each level of a list is an optional group with one repeated child.
 */
final class PageLevels {
  private static final int FIRST_BYTES = 64;
  private static final int SLAB_BYTES = 1 << 20;

  private final RunLengthBitPackingHybridEncoder repetitions;
  private final RunLengthBitPackingHybridEncoder definitions;
  private int count;

  PageLevels(Vector lists, ColumnDescriptor column) throws IOException {
    repetitions = encoder(column.getMaxRepetitionLevel());
    definitions = encoder(column.getMaxDefinitionLevel());
    for (int row = 0; row < lists.size(); row++) {
      add(lists, row, 0, 0);
    }
  }

  /** An encoder for levels from 0 to {@code highest}. */
  static RunLengthBitPackingHybridEncoder encoder(int highest) {
    int bits = BytesUtils.getWidthFromMaxInt(highest);
    return new RunLengthBitPackingHybridEncoder(
        bits, FIRST_BYTES, SLAB_BYTES, HeapByteBufferAllocator.getInstance());
  }

  /** Returns the levels as a page stores them, with their length first. */
  static BytesInput withLength(RunLengthBitPackingHybridEncoder levels) throws IOException {
    BytesInput bytes = levels.toBytes();
    return BytesInput.concat(BytesInput.fromInt(Math.toIntExact(bytes.size())), bytes);
  }

  private void add(Vector vector, int row, int depth, int repetition) throws IOException {
    if (vector.isNull(row) || vector.type().kind() != TypeKind.LIST || vector.length(row) == 0) {
      repetitions.writeInt(repetition);
      definitions.writeInt(2 * depth + (vector.isNull(row) ? 0 : 1));
      count++;
      return;
    }
    for (int i = 0; i < vector.length(row); i++) {
      add(vector.items(), vector.start(row) + i, depth + 1, i == 0 ? repetition : depth + 1);
    }
  }

  /** How many entries there are: one for each innermost item, NULL list and empty list. */
  int count() {
    return count;
  }

  byte[] bytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    BytesInput.concat(withLength(repetitions), withLength(definitions)).writeAllTo(bytes);
    return bytes.toByteArray();
  }
}
