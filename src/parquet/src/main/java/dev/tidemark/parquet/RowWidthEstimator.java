package dev.tidemark.parquet;

import dev.tidemark.io.ChunkMeter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;

/** Estimates, from page headers and dictionaries, how wide the rows of a Parquet file are. */
public final class RowWidthEstimator {
  /** DuckDB holds a whole page in memory, so a larger page counts in full. */
  private static final int LARGE_PAGE_BYTES = 128 << 20;

  /** A smaller dictionary cannot have an entry that is long enough to matter. */
  private static final int SMALL_DICTIONARY_BYTES = 64 << 10;

  private RowWidthEstimator() {}

  /**
   * Estimates the largest size of {@link ChunkMeter#CHUNK_ROWS} consecutive rows in the wanted
   * columns. Returns 0 for a file that {@link RowGroupCutter} cannot read.
   */
  public static long widestChunk(Path path, FileMetaData footer, Predicate<String> wanted)
      throws IOException {
    List<LeafColumn> leaves = LeafColumn.of(footer);
    if (!footer.getRow_groups().stream().allMatch(group -> isReadable(group, leaves.size()))) {
      return 0;
    }
    long bytes = 0;
    try (FileChannel file = FileChannel.open(path)) {
      for (int i = 0; i < leaves.size(); i++) {
        LeafColumn column = leaves.get(i);
        boolean isSmall = column.width() > 0 && column.width() <= ParquetFormat.WIDE_BYTES;
        if (wanted.test(column.name()) && (!isSmall || column.repetition() > 0)) {
          ChunkMeter meter = new ChunkMeter();
          for (RowGroup group : footer.getRow_groups()) {
            measure(file, column, group.getColumns().get(i), group.getNum_rows(), meter);
          }
          bytes += meter.widest();
        }
      }
    }
    return bytes;
  }

  private static boolean isReadable(RowGroup group, int columns) {
    return group.getColumns().size() == columns
        && ColumnChunks.areInFile(group)
        && group.getColumns().stream()
            .allMatch(chunk -> ChunkPages.CODECS.contains(chunk.getMeta_data().getCodec()));
  }

  private static void measure(
      FileChannel file, LeafColumn column, ColumnChunk chunk, long rows, ChunkMeter meter)
      throws IOException {
    long entryBytes = 0;
    try (ChunkPages pages = new ChunkPages(file, chunk)) {
      for (PageHeader page = pages.next(); page != null; page = pages.next()) {
        long entries = ChunkPages.entriesOf(page);
        long size = page.getUncompressed_page_size();
        if (size > LARGE_PAGE_BYTES) {
          meter.add(1, size);
          return;
        }
        if (page.isSetDictionary_page_header()) {
          entryBytes = entryBytes(column, pages, page);
        } else if (entries > 0) {
          long pageRows =
              Math.round((double) entries * rows / chunk.getMeta_data().getNum_values());
          long valueBytes = ChunkPages.usesDictionary(page) ? entries * entryBytes : size;
          meter.add(Math.max(1, pageRows), entries * Long.BYTES + valueBytes);
        }
      }
    }
  }

  /** Estimates an entry's size. Few rows use the longest entry, so it counts for a quarter. */
  private static long entryBytes(LeafColumn column, ChunkPages pages, PageHeader dictionary)
      throws IOException {
    int count = dictionary.getDictionary_page_header().getNum_values();
    int size = dictionary.getUncompressed_page_size();
    long longest = 0;
    if (column.type() == Type.BYTE_ARRAY && size > SMALL_DICTIONARY_BYTES) {
      InputStream entries = pages.open(dictionary);
      byte[] length = new byte[Integer.BYTES];
      for (int i = 0; i < count && entries.readNBytes(length, 0, length.length) > 0; i++) {
        int bytes = BytesUtils.readIntLittleEndian(length, 0);
        longest = Math.max(longest, bytes);
        entries.skipNBytes(bytes);
      }
    }
    return Math.max(size / Math.max(1, count), longest / 4);
  }
}
