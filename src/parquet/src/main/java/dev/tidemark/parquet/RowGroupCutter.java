package dev.tidemark.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tidemark.spi.batch.Batch;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.ParquetRuntimeException;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Cuts a Parquet file into small ones with the same schema, each about the size of a batch. DuckDB
 * reads 2,048 rows at a time however wide they are, so it is given wide rows in this way. No value
 * is interpreted here, so types are read just as they are from any other file.
 */
public final class RowGroupCutter implements Closeable {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private final FileChannel file;
  private final FileMetaData footer;
  private final List<LeafColumn> leaves;
  private final Predicate<String> wanted;
  private final Iterator<RowGroup> groups;

  /** By the number of a wanted leaf. */
  private final Map<Integer, ChunkCursor> cursors = new HashMap<>();

  private List<ColumnChunk> chunks = List.of();
  private long rowsLeft;

  /** The small files have values only in the {@code wanted} columns. */
  public RowGroupCutter(Path path, FileMetaData footer, Predicate<String> wanted)
      throws IOException {
    this.footer = footer;
    this.wanted = wanted;
    leaves = LeafColumn.of(footer);
    groups = footer.getRow_groups().iterator();
    file = FileChannel.open(path);
  }

  /** Writes the next rows as a new file, unless there are none left. */
  public boolean writeNext(Path to) throws IOException {
    while (rowsLeft <= 0) {
      if (!groups.hasNext()) {
        return false;
      }
      open(groups.next());
    }
    List<PlainChunk> copies = leaves.stream().map(PlainChunk::new).toList();
    long rows = 0;
    try {
      for (long bytes = 0; rowsLeft > 0 && bytes < Batch.MAX_BYTES; rowsLeft--, rows++) {
        for (Map.Entry<Integer, ChunkCursor> cursor : cursors.entrySet()) {
          bytes += cursor.getValue().copyRow(copies.get(cursor.getKey()));
        }
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ParquetRuntimeException e) {
      throw new IOException("a page is damaged", e);
    }
    write(copies, rows, to);
    return true;
  }

  private void open(RowGroup group) throws IOException {
    closeCursors();
    chunks = group.getColumns();
    rowsLeft = group.getNum_rows();
    for (int i = 0; i < leaves.size(); i++) {
      if (wanted.test(leaves.get(i).name())) {
        cursors.put(i, new ChunkCursor(file, leaves.get(i), chunks.get(i).getMeta_data()));
      }
    }
  }

  private void write(List<PlainChunk> copies, long rows, Path to) throws IOException {
    try (FileChannel out =
        FileChannel.open(to, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      out.write(ByteBuffer.wrap(MAGIC));
      List<ColumnChunk> written = new ArrayList<>();
      for (int i = 0; i < copies.size(); i++) {
        written.add(copies.get(i).write(out, chunks.get(i).getMeta_data().getPath_in_schema()));
      }
      writeFooter(
          footer,
          List.of(new RowGroup(written, out.position(), rows)),
          Channels.newOutputStream(out));
    }
  }

  /** Ends a file that has the schema of another, and row groups of its own. */
  public static void writeFooter(FileMetaData other, List<RowGroup> groups, OutputStream out)
      throws IOException {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    Util.writeFileMetaData(
        new FileMetaData(
                other.getVersion(),
                other.getSchema(),
                groups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                groups)
            .setCreated_by(other.getCreated_by())
            .setKey_value_metadata(other.getKey_value_metadata())
            .setColumn_orders(other.getColumn_orders()),
        encoded);
    BytesUtils.writeIntLittleEndian(encoded, encoded.size());
    encoded.writeBytes(MAGIC);
    encoded.writeTo(out);
  }

  private void closeCursors() throws IOException {
    for (ChunkCursor cursor : cursors.values()) {
      cursor.close();
    }
    cursors.clear();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      closeCursors();
    }
  }
}
