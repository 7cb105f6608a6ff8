package dev.tidemark.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A buffered stream over a range of a file. Streams can share a channel, and leave it open. */
final class FileRangeStream extends InputStream {
  private static final int BUFFER_BYTES = 8 << 10;

  private final FileChannel file;
  private final long end;
  private final ByteBuffer buffer;
  private long next;

  FileRangeStream(FileChannel file, long start, long end) {
    this.file = file;
    this.end = end;
    next = start;
    buffer = ByteBuffer.allocate((int) Math.max(1, Math.min(BUFFER_BYTES, end - start))).limit(0);
  }

  /** Returns the file offset of the next byte. */
  long position() {
    return next - buffer.remaining();
  }

  @Override
  public int read() throws IOException {
    return buffer.hasRemaining() || refill() ? buffer.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] to, int start, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!buffer.hasRemaining() && length >= BUFFER_BYTES) {
      // The read is capped, as the JDK allocates a native buffer as large as the request.
      return fetch(ByteBuffer.wrap(to, start, Math.min(length, 1 << 18)));
    }
    if (!buffer.hasRemaining() && !refill()) {
      return -1;
    }
    int count = Math.min(length, buffer.remaining());
    buffer.get(to, start, count);
    return count;
  }

  private boolean refill() throws IOException {
    fetch(buffer.clear());
    return buffer.flip().hasRemaining();
  }

  private int fetch(ByteBuffer to) throws IOException {
    if (next >= end) {
      return -1;
    }
    to.limit(to.position() + (int) Math.min(to.remaining(), end - next));
    int count = file.read(to, next);
    next += Math.max(0, count);
    return count;
  }
}
