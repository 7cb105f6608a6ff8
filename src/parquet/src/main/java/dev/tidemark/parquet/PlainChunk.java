package dev.tidemark.parquet;

import static org.apache.parquet.format.CompressionCodec.UNCOMPRESSED;
import static org.apache.parquet.format.Encoding.PLAIN;
import static org.apache.parquet.format.Encoding.RLE;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Collects the entries of one column, and writes them as a chunk with one uncompressed page. */
final class PlainChunk {
  /** Short values are joined into blocks. Longer ones are kept as they come, with no copy. */
  private static final int BLOCK_BYTES = 1 << 16;

  private final LeafColumn column;
  private final RunLengthBitPackingHybridEncoder repetitions;
  private final RunLengthBitPackingHybridEncoder definitions;
  private final List<BytesInput> blocks = new ArrayList<>();
  private final ByteArrayOutputStream block = new ByteArrayOutputStream();
  private final BitSet booleans = new BitSet();
  private int entries;
  private int values;

  PlainChunk(LeafColumn column) {
    this.column = column;
    repetitions = PageLevels.encoder(column.repetition());
    definitions = PageLevels.encoder(column.definition());
  }

  void add(int repetition, int definition, byte @Nullable [] value) throws IOException {
    repetitions.writeInt(repetition);
    definitions.writeInt(definition);
    entries++;
    if (value == null) {
      return;
    }
    if (column.type() == Type.BOOLEAN) {
      booleans.set(values++, value[0] != 0);
      return;
    }
    if (column.type() == Type.BYTE_ARRAY) {
      BytesUtils.writeIntLittleEndian(block, value.length);
    }
    if (block.size() + value.length <= BLOCK_BYTES) {
      block.writeBytes(value);
    } else {
      blocks.add(BytesInput.from(block.toByteArray()));
      blocks.add(BytesInput.from(value));
      block.reset();
    }
  }

  /** Writes the page at the channel's position, and returns the chunk's metadata. */
  ColumnChunk write(FileChannel file, List<String> path) throws IOException {
    List<BytesInput> parts = new ArrayList<>();
    if (column.repetition() > 0) {
      parts.add(PageLevels.withLength(repetitions));
    }
    if (column.definition() > 0) {
      parts.add(PageLevels.withLength(definitions));
    }
    parts.addAll(blocks);
    parts.add(BytesInput.from(block.toByteArray()));
    parts.add(BytesInput.from(Arrays.copyOf(booleans.toByteArray(), (values + 7) / Byte.SIZE)));
    BytesInput page = BytesInput.concat(parts);
    int size = Math.toIntExact(page.size());
    long start = file.position();
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
    PageHeader header = new PageHeader(PageType.DATA_PAGE, size, size);
    header.setData_page_header(new DataPageHeader(entries, PLAIN, RLE, RLE));
    Util.writePageHeader(header, out);
    page.writeAllTo(out);
    out.flush();
    long length = file.position() - start;
    ColumnMetaData metadata =
        new ColumnMetaData(
            column.type(), List.of(PLAIN, RLE), path, UNCOMPRESSED, entries, length, length, start);
    return new ColumnChunk(start).setMeta_data(metadata);
  }
}
