package dev.tidemark.connectors.partition;

import dev.tidemark.io.TemporaryFile;
import dev.tidemark.io.VectorCodec;
import dev.tidemark.spi.batch.Batch;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * Stores rows in a temporary file, as one linked list of chunks for each partition. Each chunk
 * starts with the position of the previous chunk, so a list needs only one number in memory.
 */
final class RowSpillFile implements Closeable {
  /** The position that stands for an empty list. */
  static final long NONE = -1;

  /** A header has the position of the previous chunk, and the length of this chunk. */
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

  private record Chunk(long position, int length) {}

  private final FileChannel file;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long written;

  RowSpillFile(Path folder) throws IOException {
    file = TemporaryFile.in(folder);
  }

  /** Reserves memory for all rows of a batch, even if each row becomes its own chunk. */
  void start(Batch batch) {
    int most = batch.rows() * HEADER_BYTES;
    for (int i = 0; i < batch.schema().size(); i++) {
      most += VectorCodec.sizeOf(batch.vector(i));
    }
    reserve(most);
  }

  /**
   * Adds rows of the batch as a chunk after {@code last}, and returns the chunk's position.
   *
   * @param next for each row, the next row of the same chunk, or 0
   */
  long add(long last, Batch batch, int first, int[] next) {
    int start = buffer.position();
    buffer.putLong(last).putInt(0);
    int row = first;
    do {
      for (int i = 0; i < batch.schema().size(); i++) {
        VectorCodec.put(batch.vector(i), row, 1, buffer);
      }
      row = next[row];
    } while (row != 0);
    buffer.putInt(start + Long.BYTES, buffer.position() - start - HEADER_BYTES);
    return written + start;
  }

  /** Writes the chunks of the current batch to the file. */
  void flush() throws IOException {
    buffer.flip();
    while (buffer.hasRemaining()) {
      written += file.write(buffer, written);
    }
  }

  /** Reads a list's rows in the order in which they were added. The batch must be empty. */
  void replay(long last, Batch batch, Consumer<Batch> out) throws IOException {
    Deque<Chunk> chunks = new ArrayDeque<>();
    for (long at = last; at != NONE; at = buffer.getLong(0)) {
      read(at, HEADER_BYTES);
      chunks.push(new Chunk(at + HEADER_BYTES, buffer.getInt(Long.BYTES)));
    }
    for (Chunk chunk : chunks) {
      read(chunk.position(), chunk.length());
      while (buffer.hasRemaining()) {
        for (int i = 0; i < batch.schema().size(); i++) {
          VectorCodec.get(buffer, 1, batch.vector(i));
        }
        if (batch.isFull()) {
          out.accept(batch);
          batch.clear();
        }
      }
    }
    out.accept(batch);
    batch.clear();
  }

  private void read(long position, int length) throws IOException {
    reserve(length);
    while (buffer.hasRemaining()) {
      if (file.read(buffer, position + buffer.position()) < 0) {
        throw new EOFException("a temporary file was cut short");
      }
    }
    buffer.flip();
  }

  private void reserve(int length) {
    if (buffer.capacity() < length) {
      buffer = ByteBuffer.allocate(length + length / 4);
    }
    buffer.clear().limit(length);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
