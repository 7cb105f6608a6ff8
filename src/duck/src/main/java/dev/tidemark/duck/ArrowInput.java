package dev.tidemark.duck;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** One batch as an Arrow stream, with columns named {@code c0, c1, ...}. */
final class ArrowInput extends ArrowReader {
  private final Batch batch;
  private boolean delivered;

  ArrowInput(Batch batch, BufferAllocator allocator) {
    super(allocator);
    this.batch = batch;
  }

  @Override
  protected Schema readSchema() {
    return new Schema(
        IntStream.range(0, batch.schema().size())
            .mapToObj(i -> field("c" + i, batch.schema().get(i).type()))
            .toList());
  }

  private static Field field(String name, DataType type) {
    ArrowType arrow =
        switch (type.kind()) {
          case BOOLEAN -> new ArrowType.Bool();
          case SMALLINT, INTEGER, BIGINT -> new ArrowType.Int(Long.SIZE, true);
          case FLOAT, DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
          case DECIMAL -> new ArrowType.Decimal(type.precision(), type.scale(), 128);
          case NUMERIC, TEXT, JSON, UUID -> new ArrowType.Utf8();
          case BINARY, WIRE -> new ArrowType.Binary();
          case DATE -> new ArrowType.Date(DateUnit.DAY);
          case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, Long.SIZE);
          case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
          case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
          case LIST -> new ArrowType.List();
        };
    return new Field(
        name,
        FieldType.nullable(arrow),
        type.kind() == TypeKind.LIST ? List.of(field("item", type.item())) : List.of());
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (delivered) {
      return false;
    }
    delivered = true;
    VectorSchemaRoot root = getVectorSchemaRoot();
    for (int i = 0; i < batch.schema().size(); i++) {
      fill(root.getVector(i), batch.vector(i));
    }
    root.setRowCount(batch.rows());
    return true;
  }

  private static void fill(FieldVector to, Vector from) {
    int rows = from.size();
    if (to instanceof BaseVariableWidthVector bytes) {
      bytes.allocateNew(Math.max(1, from.bytes()), Math.max(1, rows));
      fillBytes(bytes, from);
    } else if (to instanceof ListVector lists) {
      lists.setInitialCapacity(rows + 1);
      lists.allocateNew();
      fill(lists.getDataVector(), from.items());
      fillOffsets(lists, from);
      lists.setLastSet(rows - 1);
    } else {
      to.setInitialCapacity(Math.max(1, rows));
      to.allocateNew();
      fillFixed(to, from);
    }
    to.setValueCount(rows);
  }

  private static void fillBytes(BaseVariableWidthVector to, Vector from) {
    if (from.type().kind() != TypeKind.UUID) {
      to.getDataBuffer().setBytes(0, from.data(), 0, from.bytes());
      fillOffsets(to, from);
      to.setLastSet(from.size() - 1);
      return;
    }
    for (int row = 0; row < from.size(); row++) {
      if (!from.isNull(row)) {
        to.setSafe(row, ValueFormatter.of(from, row).getBytes(UTF_8));
      }
    }
  }

  private static void fillOffsets(FieldVector to, Vector from) {
    view(to.getOffsetBuffer(), (from.size() + 1L) * Integer.BYTES)
        .asIntBuffer()
        .put(from.offsets(), 0, from.size() + 1);
    fillValidity(to, from);
  }

  /** A view of Arrow's memory for bulk copies. Arrow's own accessors check each access. */
  static ByteBuffer view(ArrowBuf buffer, long bytes) {
    return buffer.nioBuffer(0, Math.toIntExact(bytes)).order(ByteOrder.nativeOrder());
  }

  private static void fillValidity(FieldVector to, Vector from) {
    byte[] bits = new byte[(from.size() + 7) / Byte.SIZE];
    Arrays.fill(bits, (byte) -1);
    for (int row = 0; from.nullCount() > 0 && row < from.size(); row++) {
      bits[row >> 3] &= (byte) ~(from.isNull(row) ? 1 << (row & 7) : 0);
    }
    to.getValidityBuffer().setBytes(0, bits);
  }

  private static void fillFixed(FieldVector to, Vector from) {
    int rows = from.size();
    long[] values = from.longs();
    ArrowBuf buffer = to.getDataBuffer();
    fillValidity(to, from);
    if (to instanceof BitVector) {
      byte[] bits = new byte[(rows + 7) / Byte.SIZE];
      for (int row = 0; row < rows; row++) {
        bits[row >> 3] |= (byte) (values[row] << (row & 7));
      }
      buffer.setBytes(0, bits);
    } else if (to instanceof DecimalVector decimals && !from.type().fitsLong()) {
      IntStream.range(0, rows)
          .filter(row -> !from.isNull(row))
          .forEach(row -> decimals.setBigEndian(row, from.getBytes(row)));
    } else if (to instanceof DecimalVector) {
      long[] wide = new long[2 * rows];
      for (int row = 0; row < rows; row++) {
        wide[2 * row] = values[row];
        wide[2 * row + 1] = values[row] >> (Long.SIZE - 1);
      }
      view(buffer, 2L * rows * Long.BYTES).asLongBuffer().put(wide);
    } else if (from.type().kind() == TypeKind.DATE) {
      int[] days = new int[rows];
      for (int row = 0; row < rows; row++) {
        days[row] = (int) values[row];
      }
      view(buffer, (long) rows * Integer.BYTES).asIntBuffer().put(days);
    } else {
      view(buffer, (long) rows * Long.BYTES).asLongBuffer().put(values, 0, rows);
    }
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {
    // The batch belongs to its producer.
  }
}
