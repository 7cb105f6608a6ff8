package dev.tidemark.parquet;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/** Reads one column chunk a row at a time, whatever the size of its pages. */
final class ChunkCursor implements Closeable {
  private final LeafColumn column;
  private final ChunkPages pages;
  private final ChunkDictionary dictionary = new ChunkDictionary();
  private @Nullable Page page;
  private int entriesLeft;

  /** The repetition level of the entry that comes next. */
  private int repetition;

  /** A data page. Its values are opened lazily, because a page of NULLs may have none. */
  private final class Page {
    private final PageHeader header;
    private final InputStream contents;
    private final RunLengthBitPackingHybridDecoder repetitions;
    private final RunLengthBitPackingHybridDecoder definitions;
    private @Nullable PageValues values;

    Page(PageHeader header) throws IOException {
      this.header = header;
      contents = pages.open(header);
      DataPageHeaderV2 v2 = header.getData_page_header_v2();
      if (v2 == null) {
        repetitions = levels(column.repetition(), contents);
        definitions = levels(column.definition(), contents);
      } else {
        InputStream stored = pages.stored();
        repetitions = levels(column.repetition(), stored, v2.getRepetition_levels_byte_length());
        definitions = levels(column.definition(), stored, v2.getDefinition_levels_byte_length());
      }
    }

    byte[] nextValue() throws IOException {
      if (values == null && ChunkPages.usesDictionary(header)) {
        values = dictionary.valuesOf(contents);
      } else if (values == null) {
        int entries = ChunkPages.entriesOf(header);
        values = PageValues.of(column, ChunkPages.encodingOf(header), entries, contents);
      }
      return values.next();
    }
  }

  ChunkCursor(FileChannel file, LeafColumn column, ColumnChunk chunk) {
    this.column = column;
    pages = new ChunkPages(file, chunk);
  }

  private static RunLengthBitPackingHybridDecoder levels(int highest, InputStream in)
      throws IOException {
    return levels(highest, in, highest == 0 ? 0 : BytesUtils.readIntLittleEndian(in));
  }

  private static RunLengthBitPackingHybridDecoder levels(int highest, InputStream in, int length)
      throws IOException {
    return new RunLengthBitPackingHybridDecoder(
        BytesUtils.getWidthFromMaxInt(highest),
        new ByteArrayInputStream(ChunkPages.read(in, length)));
  }

  /** Copies the entries of the next row, and returns about how many bytes they take in a batch. */
  long copyRow(PlainChunk to) throws IOException {
    try {
      if (page == null && !advance()) {
        throw new EOFException("a column has fewer rows than its row group");
      }
      long bytes = 0;
      do {
        Page current = requireNonNull(page);
        int definition = column.definition() == 0 ? 0 : current.definitions.readInt();
        byte[] value = definition == column.definition() ? current.nextValue() : null;
        to.add(repetition, definition, value);
        bytes += Long.BYTES + (value == null || column.width() == Long.BYTES ? 0 : value.length);
        if (column.repetition() > 0 && bytes > 2L * Vector.MAX_VALUE_BYTES) {
          throw new ValueException("a list or a map past the limit of 64 MiB");
        }
      } while (advance() && repetition > 0);
      return bytes;
    } catch (ValueException e) {
      throw e.in(column.name(), "select only the other columns in the SQL");
    }
  }

  /** Moves to the next entry, if there is one. A row can continue on the next page. */
  private boolean advance() throws IOException {
    while (entriesLeft == 0) {
      page = null;
      PageHeader header = pages.next();
      if (header == null) {
        return false;
      }
      entriesLeft = ChunkPages.entriesOf(header);
      if (header.isSetDictionary_page_header()) {
        dictionary.load(
            column, header.getDictionary_page_header().getNum_values(), pages.open(header));
      } else if (entriesLeft > 0) {
        page = new Page(header);
      }
    }
    entriesLeft--;
    repetition = column.repetition() == 0 ? 0 : requireNonNull(page).repetitions.readInt();
    return true;
  }

  @Override
  public void close() throws IOException {
    try (dictionary) {
      pages.close();
    }
  }
}
