package dev.tidemark.parquet;

import static org.apache.parquet.format.CompressionCodec.GZIP;
import static org.apache.parquet.format.CompressionCodec.LZ4_RAW;
import static org.apache.parquet.format.CompressionCodec.SNAPPY;
import static org.apache.parquet.format.CompressionCodec.UNCOMPRESSED;
import static org.apache.parquet.format.CompressionCodec.ZSTD;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Iterates over the pages of one column chunk. A large page is decompressed as a stream, because
 * writers put a thousand values of any size in a page, and libraries hold whole pages in memory.
 */
final class ChunkPages implements Closeable {
  static final Set<CompressionCodec> CODECS = Set.of(UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4_RAW);

  /** Up to this size, a page goes through the native Snappy library, which is much faster. */
  private static final int SMALL_BYTES = 4 << 20;

  /** Snappy's compressors work on blocks of 64 KiB, and never refer further back. */
  private static final int SNAPPY_WINDOW_BYTES = 1 << 16;

  private static final int BUFFER_BYTES = 1 << 14;

  private final FileChannel file;
  private final CompressionCodec codec;
  private long entriesLeft;
  private long start;
  private long end;
  private @Nullable InputStream open;

  ChunkPages(FileChannel file, ColumnChunk chunk) {
    this.file = file;
    codec = chunk.getMeta_data().getCodec();
    entriesLeft = chunk.getMeta_data().getNum_values();
    end = ColumnChunks.startOf(chunk);
  }

  /** Moves to the next page, and returns its header; null after the last. */
  @Nullable PageHeader next() throws IOException {
    close();
    if (entriesLeft <= 0) {
      return null;
    }
    FileRangeStream bytes = new FileRangeStream(file, end, file.size());
    PageHeader header = Util.readPageHeader(bytes);
    start = bytes.position();
    end = start + header.getCompressed_page_size();
    if (end < start || end > file.size() || entriesOf(header) < 0) {
      throw new IOException("a page is damaged");
    }
    entriesLeft -= entriesOf(header);
    return header;
  }

  /** Returns the number of values and NULLs in a page, which is 0 unless it is a data page. */
  static int entriesOf(PageHeader page) {
    if (page.isSetData_page_header_v2()) {
      return page.getData_page_header_v2().getNum_values();
    }
    return page.isSetData_page_header() ? page.getData_page_header().getNum_values() : 0;
  }

  static Encoding encodingOf(PageHeader dataPage) {
    return dataPage.isSetData_page_header_v2()
        ? dataPage.getData_page_header_v2().getEncoding()
        : dataPage.getData_page_header().getEncoding();
  }

  static boolean usesDictionary(PageHeader dataPage) {
    return encodingOf(dataPage) == Encoding.PLAIN_DICTIONARY
        || encodingOf(dataPage) == Encoding.RLE_DICTIONARY;
  }

  /** Returns the current page without decompressing it. */
  InputStream stored() {
    return new FileRangeStream(file, start, end);
  }

  /** Decompresses the current page. The levels of a version 2 page are not included. */
  InputStream open(PageHeader page) throws IOException {
    DataPageHeaderV2 v2 = page.getData_page_header_v2();
    long levels = v2 == null ? 0 : v2.getRepetition_levels_byte_length();
    levels += v2 == null ? 0 : v2.getDefinition_levels_byte_length();
    InputStream stored = new FileRangeStream(file, start + levels, end);
    if (codec == UNCOMPRESSED || start + levels == end || (v2 != null && !v2.isIs_compressed())) {
      return stored;
    }
    InputStream decompressed =
        switch (codec) {
          case SNAPPY ->
              page.getUncompressed_page_size() <= SMALL_BYTES
                  ? new ByteArrayInputStream(Snappy.uncompress(stored.readAllBytes()))
                  : new SnappyCompressorInputStream(stored, SNAPPY_WINDOW_BYTES);
          case GZIP -> new GZIPInputStream(stored, BUFFER_BYTES);
          case ZSTD -> new ZstdInputStream(stored);
          case LZ4_RAW -> new BlockLZ4CompressorInputStream(stored);
          default -> throw new IOException("it is compressed with " + codec);
        };
    open = new BufferedInputStream(decompressed, BUFFER_BYTES);
    return open;
  }

  /** Reads exactly {@code length} bytes. */
  static byte[] read(InputStream in, int length) throws IOException {
    if (length < 0) {
      throw new IOException("a page is damaged");
    }
    byte[] bytes = new byte[length];
    if (in.readNBytes(bytes, 0, length) < length) {
      throw new EOFException("a page ends early");
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
