package dev.tidemark.parquet;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.ByteBufferAllocator;

/**
 * Allocates the pages of a row group from large slabs, which the next row group reuses. Separate
 * arrays would live just long enough for the garbage collector to copy each of them.
 */
final class PageMemory implements ByteBufferAllocator {
  private static final int SLAB_BYTES = 4 << 20;

  /** A larger page would waste much of a slab. */
  private static final int MAX_PAGE_BYTES = SLAB_BYTES / 2;

  private final List<byte[]> slabs = new ArrayList<>();
  private int slab = -1;
  private int used = SLAB_BYTES;

  /** The bytes to allocate before slabs are used, so that a small file needs no slab. */
  private int untilSlabs = MAX_PAGE_BYTES;

  @Override
  public ByteBuffer allocate(int size) {
    if (size > MAX_PAGE_BYTES) {
      return ByteBuffer.allocate(size);
    }
    if (size <= untilSlabs) {
      untilSlabs -= size;
      return ByteBuffer.allocate(size);
    }
    if (used + size > SLAB_BYTES) {
      if (++slab == slabs.size()) {
        slabs.add(new byte[SLAB_BYTES]);
      }
      used = 0;
    }
    used += size;
    return ByteBuffer.wrap(slabs.get(slab), used - size, size).slice();
  }

  /** Frees all buffers for reuse. */
  void clear() {
    slab = -1;
    used = SLAB_BYTES;
  }

  @Override
  public void release(ByteBuffer buffer) {
    // Buffers are freed together, by clear().
  }

  @Override
  public boolean isDirect() {
    return false;
  }
}
