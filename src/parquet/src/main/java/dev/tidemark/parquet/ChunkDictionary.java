package dev.tidemark.parquet;

import static java.util.Objects.requireNonNull;

import dev.tidemark.io.TemporaryFile;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Holds the dictionary of a column chunk. Long entries are kept in a temporary file. */
final class ChunkDictionary implements Closeable {
  private static final int SHORT_BYTES = 64;

  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  private record Entry(byte @Nullable [] bytes, long position, int length) {}

  private final List<Entry> entries = new ArrayList<>();
  private @Nullable FileChannel file;

  void load(LeafColumn column, int count, InputStream page) throws IOException {
    PageValues values = PageValues.of(column, Encoding.PLAIN, count, page);
    long position = 0;
    for (int i = 0; i < count; i++) {
      byte[] value = values.next();
      entries.add(new Entry(value.length <= SHORT_BYTES ? value : null, position, value.length));
      if (value.length > SHORT_BYTES) {
        if (file == null) {
          file = TemporaryFile.in(TemporaryFile.folder());
        }
        Channels.newOutputStream(file).write(value);
        position += value.length;
      }
    }
  }

  /** Returns the values of a page that holds indexes into the dictionary. */
  PageValues valuesOf(InputStream page) throws IOException {
    int width = Math.max(0, page.read());
    // The decoder takes available() == 0 for the end of the stream, so it is given an array.
    RunLengthBitPackingHybridDecoder numbers =
        new RunLengthBitPackingHybridDecoder(width, new ByteArrayInputStream(page.readAllBytes()));
    return () -> {
      Entry entry = entries.get(numbers.readInt());
      long end = entry.position() + entry.length();
      return entry.bytes() != null
          ? entry.bytes()
          : ChunkPages.read(
              new FileRangeStream(requireNonNull(file), entry.position(), end), entry.length());
    };
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
