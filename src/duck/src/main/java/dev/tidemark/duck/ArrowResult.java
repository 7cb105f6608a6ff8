package dev.tidemark.duck;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.io.ChunkMeter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A query's result, copied from Arrow into batches. */
final class ArrowResult implements BatchReader {
  private static final int DECIMAL_BYTES = 16;

  private static final Set<TypeKind> AS_BYTES =
      EnumSet.of(TypeKind.TEXT, TypeKind.JSON, TypeKind.BINARY, TypeKind.NUMERIC);

  private final Statement statement;
  private final ArrowReader reader;
  private final Batch batch;
  private final Function<Exception, TidemarkException> explain;
  private byte[] scratch = new byte[256];
  private long[] widened = new long[0];
  private boolean ended;

  /** How many rows Arrow holds now, and how many of those have been copied. */
  private int loaded;

  private int copied;

  ArrowResult(
      Statement statement,
      DuckDbQuery query,
      BufferAllocator allocator,
      Function<Exception, TidemarkException> explain)
      throws SQLException {
    this.statement = statement;
    this.explain = explain;
    batch = new Batch(query.wanted());
    long fitting = 2L * Batch.MAX_BYTES / Math.max(1, query.rowBytes());
    long rows = Math.max(1, Math.min(ChunkMeter.CHUNK_ROWS, fitting));
    DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery(query.arrowSql());
    reader = (ArrowReader) result.arrowExportStream(allocator, rows);
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      while (!ended && !batch.isFull()) {
        if (copied < loaded) {
          append(reader.getVectorSchemaRoot());
        } else {
          ended = !reader.loadNextBatch();
          loaded = ended ? 0 : reader.getVectorSchemaRoot().getRowCount();
          copied = 0;
        }
      }
    } catch (IOException e) {
      throw explain.apply(e);
    }
    return batch.rows() == 0 ? null : batch;
  }

  /** Copies the next rows: all that Arrow holds, unless they are too wide for one batch. */
  private void append(VectorSchemaRoot root) {
    int start = copied;
    copied = loaded;
    if (bytes(root, start, loaded) > Batch.MAX_BYTES) {
      copied = start + 1;
      long room = Batch.MAX_BYTES - batch.bytes();
      while (copied < loaded && bytes(root, start, copied) < room) {
        copied++;
      }
    }
    boolean isAll = start == 0 && copied == loaded;
    for (int i = 0; i < batch.schema().size(); i++) {
      try {
        if (!isAll || !copyInBulk(root.getVector(i), loaded, batch.vector(i))) {
          copy(root.getVector(i), start, copied, batch.vector(i));
        }
      } catch (ValueException e) {
        throw e.in(
            batch.schema().get(i).name(),
            "cast it to a type that holds the value, or declare it as varchar under 'columns'");
      }
    }
  }

  private static long bytes(VectorSchemaRoot root, int start, int end) {
    return root.getFieldVectors().stream().mapToLong(column -> bytes(column, start, end)).sum();
  }

  /** The bytes that the variable-length values of some rows take. */
  private static long bytes(FieldVector column, int start, int end) {
    if (start == end
        || !(column instanceof BaseVariableWidthVector || column instanceof ListVector)) {
      return 0;
    }
    int first = column.getOffsetBuffer().getInt((long) start * Integer.BYTES);
    int last = column.getOffsetBuffer().getInt((long) end * Integer.BYTES);
    return column instanceof ListVector lists
        ? (long) (last - first) * Long.BYTES + bytes(lists.getDataVector(), first, last)
        : last - first;
  }

  /** Copies a whole column at once. Returns false if its type does not allow that. */
  private boolean copyInBulk(FieldVector from, int rows, Vector to) {
    int first = to.size();
    BitSet valid =
        from instanceof ListVector || from.getNullCount() == 0
            ? null
            : BitSet.valueOf(ArrowInput.view(from.getValidityBuffer(), (rows + 7) / Byte.SIZE));
    TypeKind kind = to.type().kind();
    if (from instanceof BaseVariableWidthVector) {
      IntBuffer offsets =
          ArrowInput.view(from.getOffsetBuffer(), (rows + 1L) * Integer.BYTES).asIntBuffer();
      if (!AS_BYTES.contains(kind) || (valid != null && !areNullsEmpty(valid, offsets, rows))) {
        return false;
      }
      to.addAllBytes(offsets, ArrowInput.view(from.getDataBuffer(), offsets.get(rows)));
    } else if (from instanceof BaseFixedWidthVector fixed
        && to.type().fitsLong()
        && kind != TypeKind.FLOAT
        && kind != TypeKind.SMALLINT) {
      to.addLongs(longs(fixed, rows));
    } else {
      return false;
    }
    if (valid != null) {
      for (int row = valid.nextClearBit(0); row < rows; row = valid.nextClearBit(row + 1)) {
        to.setNull(first + row);
      }
    }
    return true;
  }

  /** Arrow allows a NULL to have bytes, but our vectors do not. */
  private static boolean areNullsEmpty(BitSet valid, IntBuffer offsets, int rows) {
    int row = valid.nextClearBit(0);
    while (row < rows && offsets.get(row) == offsets.get(row + 1)) {
      row = valid.nextClearBit(row + 1);
    }
    return row >= rows;
  }

  private LongBuffer longs(BaseFixedWidthVector from, int rows) {
    int width = from.getTypeWidth();
    ByteBuffer bytes =
        ArrowInput.view(
            from.getDataBuffer(),
            from instanceof BitVector ? (rows + 7) / Byte.SIZE : (long) rows * width);
    if (width == Long.BYTES) {
      return bytes.asLongBuffer();
    }
    widened = widened.length < 2 * rows ? new long[2 * rows] : widened;
    if (from instanceof BitVector) {
      BitSet bits = BitSet.valueOf(bytes);
      for (int row = 0; row < rows; row++) {
        widened[row] = bits.get(row) ? 1 : 0;
      }
    } else if (width == DECIMAL_BYTES) {
      bytes.asLongBuffer().get(widened, 0, 2 * rows);
      for (int row = 0; row < rows; row++) {
        widened[row] = widened[2 * row];
      }
    } else {
      int[] narrow = new int[rows];
      bytes.asIntBuffer().get(narrow);
      for (int row = 0; row < rows; row++) {
        widened[row] = narrow[row];
      }
    }
    return LongBuffer.wrap(widened, 0, rows);
  }

  private void copy(FieldVector from, int start, int end, Vector to) {
    boolean hasNulls =
        from instanceof ListVector || end - start < from.getValueCount() || from.getNullCount() > 0;
    for (int row = start; row < end; row++) {
      if (hasNulls && from.isNull(row)) {
        to.addNull();
      } else if (from instanceof BaseVariableWidthVector bytes) {
        copyBytes(bytes, row, to);
      } else if (from instanceof ListVector lists) {
        copy(
            lists.getDataVector(),
            lists.getElementStartIndex(row),
            lists.getElementEndIndex(row),
            to.items());
        to.endList();
      } else {
        copyFixed(from, row, to);
      }
    }
  }

  private void copyBytes(BaseVariableWidthVector from, int row, Vector to) {
    int start = from.getStartOffset(row);
    int length = from.getEndOffset(row) - start;
    if (length > Vector.MAX_VALUE_BYTES) {
      throw LargeValueErrors.pastLimit(length);
    }
    if (length > scratch.length) {
      scratch = new byte[length];
    }
    from.getDataBuffer().getBytes(start, scratch, 0, length);
    if (AS_BYTES.contains(to.type().kind())) {
      to.addBytes(scratch, 0, length);
    } else {
      ValueParser.add(to, new String(scratch, 0, length, UTF_8));
    }
  }

  private static void copyFixed(FieldVector from, int row, Vector to) {
    ArrowBuf values = from.getDataBuffer();
    switch (to.type().kind()) {
      case BOOLEAN -> to.addLong(((BitVector) from).get(row));
      case SMALLINT -> to.addLong(values.getShort((long) row * Short.BYTES));
      case INTEGER, DATE -> to.addLong(values.getInt((long) row * Integer.BYTES));
      case FLOAT -> to.addDouble(values.getFloat((long) row * Float.BYTES));
      case DECIMAL -> {
        if (to.type().fitsLong()) {
          to.addLong(values.getLong((long) row * DECIMAL_BYTES));
        } else {
          to.addDecimal(((DecimalVector) from).getObject(row));
        }
      }
      default -> to.addLong(values.getLong((long) row * Long.BYTES));
    }
  }

  @Override
  public void close() {
    try (statement) {
      reader.close();
    } catch (IOException | SQLException e) {
      throw explain.apply(e);
    }
  }
}
