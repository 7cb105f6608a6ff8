package dev.tidemark.sql;

import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.io.VectorCodec;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Sorts rows that are too wide for DuckDB, which holds thousands of rows in memory to sort. The
 * rows are written to a file, and DuckDB sorts only a prefix of each key with its file offset.
 */
final class WideRowSorter implements AutoCloseable {
  private static final int PREFIX_BYTES = 256;
  private static final int COMPARED_BYTES = 8 << 10;
  private static final Schema INDEX =
      new Schema(
          List.of(
              Column.of("prefix", DataType.of(TypeKind.BINARY)),
              Column.of("start", DataType.of(TypeKind.BIGINT)),
              Column.of("key_bytes", DataType.of(TypeKind.BIGINT)),
              Column.of("row_bytes", DataType.of(TypeKind.BIGINT))));

  /** Where a key is in the file. Its row follows it. */
  private record Entry(long start, int keyBytes, int rowBytes) {}

  private final DuckDbSession duck;
  private final Path path;
  private final RandomAccessFile file;
  private final Batch index = new Batch(INDEX);
  private final Batch sorted;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long rowsSorted;

  /** {@code duck} is an empty database for this sorter alone. */
  WideRowSorter(DuckDbSession duck, Schema columns, Path folder) throws IOException, SQLException {
    this.duck = duck;
    sorted = new Batch(columns);
    duck.execute("CREATE TABLE entries AS " + DuckDbSession.none(INDEX));
    path = Files.createTempFile(folder, "sort-", "");
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  /** Adds rows whose last column is {@link SortedQuery#KEY}. */
  void add(Batch batch) throws IOException, SQLException {
    int columns = sorted.schema().size();
    Vector keys = batch.vector(columns);
    reserve(IntStream.rangeClosed(0, columns).map(i -> VectorCodec.sizeOf(batch.vector(i))).sum());
    long written = file.getFilePointer();
    index.clear();
    for (int row = 0; row < batch.rows(); row++) {
      int start = buffer.position();
      buffer.put(keys.data(), keys.start(row), keys.length(row));
      for (int i = 0; i < columns; i++) {
        VectorCodec.put(batch.vector(i), row, 1, buffer);
      }
      index
          .vector(0)
          .addBytes(keys.data(), keys.start(row), Math.min(PREFIX_BYTES, keys.length(row)));
      index.vector(1).addLong(written + start);
      index.vector(2).addLong(keys.length(row));
      index.vector(3).addLong((long) buffer.position() - start - keys.length(row));
    }
    file.write(buffer.array(), 0, buffer.position());
    duck.expose(index, () -> duck.execute("INSERT INTO entries " + DuckDbSession.exposed(INDEX)));
  }

  /** Emits the rows in order. Rows with equal keys keep the order in which they were added. */
  void finish(
      SortedQuery query, Function<Exception, TidemarkException> explain, Consumer<Batch> output)
      throws IOException, SQLException {
    List<Entry> tied = new ArrayList<>();
    byte[] last = new byte[0];
    try (BatchReader entries =
        duck.read(new DuckDbQuery("FROM entries ORDER BY prefix, start", INDEX, INDEX), explain)) {
      for (Batch batch = entries.next(); batch != null; batch = entries.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          byte[] prefix = batch.vector(0).getBytes(row);
          if (prefix.length < PREFIX_BYTES || !Arrays.equals(prefix, last)) {
            emitTied(tied, query, output);
          }
          last = prefix;
          int keyBytes = (int) batch.vector(2).getLong(row);
          int rowBytes = (int) batch.vector(3).getLong(row);
          tied.add(new Entry(batch.vector(1).getLong(row), keyBytes, rowBytes));
        }
      }
    }
    emitTied(tied, query, output);
    if (sorted.rows() > 0) {
      output.accept(sorted);
    }
  }

  /** Sorts and emits rows whose keys have the same prefix, and clears {@code tied}. */
  private void emitTied(List<Entry> tied, SortedQuery query, Consumer<Batch> output)
      throws IOException {
    tied.sort(this::compareKeys);
    for (Entry entry : tied) {
      long position = rowsSorted++ - query.offset();
      if (position >= 0 && position < query.limit()) {
        reserve(entry.rowBytes());
        file.seek(entry.start() + entry.keyBytes());
        file.readFully(buffer.array(), 0, entry.rowBytes());
        for (int i = 0; i < sorted.schema().size(); i++) {
          VectorCodec.get(buffer, 1, sorted.vector(i));
        }
        if (sorted.isFull()) {
          output.accept(sorted);
          sorted.clear();
        }
      }
    }
    tied.clear();
  }

  private int compareKeys(Entry left, Entry right) {
    int order = 0;
    int longest = Math.max(left.keyBytes(), right.keyBytes());
    for (int at = PREFIX_BYTES; order == 0 && at < longest; at += COMPARED_BYTES) {
      order = Arrays.compareUnsigned(partOfKey(left, at), partOfKey(right, at));
    }
    return order;
  }

  private byte[] partOfKey(Entry entry, int from) {
    byte[] part = new byte[Math.max(0, Math.min(COMPARED_BYTES, entry.keyBytes() - from))];
    try {
      file.seek(entry.start() + from);
      file.readFully(part);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return part;
  }

  private void reserve(int bytes) {
    if (buffer.capacity() < bytes) {
      buffer = ByteBuffer.allocate(bytes + Math.min(bytes, Batch.MAX_BYTES) / 4);
    }
    buffer.clear();
  }

  @Override
  public void close() throws IOException {
    file.close();
    Files.deleteIfExists(path);
  }
}
