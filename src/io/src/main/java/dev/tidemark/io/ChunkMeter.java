package dev.tidemark.io;

/**
 * Estimates the size in bytes of the largest chunk of some rows. DuckDB works on chunks with a
 * fixed number of rows, however wide they are, and holds several copies of a chunk at once.
 */
public final class ChunkMeter {
  public static final int CHUNK_ROWS = 2048;

  /** Rows are <em>wide</em> if a chunk has more bytes than this. DuckDB then gets fewer at once. */
  public static final long WIDE_CHUNK_BYTES = 32 << 20;

  private long rows;
  private long bytes;
  private long widest;

  /** Adds the next rows, which are taken to be all of one size. */
  public void add(long count, long size) {
    long joining = Math.min(count, CHUNK_ROWS - rows);
    double each = (double) size / Math.max(1, count);
    bytes += (long) (joining * each);
    rows += joining;
    widest = Math.max(widest, bytes);
    if (rows == CHUNK_ROWS) {
      widest = Math.max(widest, (long) (Math.min(count, CHUNK_ROWS) * each));
      rows = (count - joining) % CHUNK_ROWS;
      bytes = (long) (rows * each);
    }
  }

  public long widest() {
    return widest;
  }
}
