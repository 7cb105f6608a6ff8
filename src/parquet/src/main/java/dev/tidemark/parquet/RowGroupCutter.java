package dev.tidemark.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tidemark.spi.batch.Batch;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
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
import org.jspecify.annotations.Nullable;

/**
 * Cuts a Parquet file into small temporary files with the same schema, each about the size of a
 * batch. DuckDB reads 2,048 rows at a time however wide they are, so this limits its memory use.
 * Values are copied as bytes, so DuckDB reads the same types as from the original file.
 */
public final class RowGroupCutter implements Closeable {
  /** The bytes at the start and at the end of every Parquet file. */
  public static final String MAGIC = "PAR1";

  private final FileChannel file;
  private final FileMetaData footer;
  private final List<LeafColumn> leaves;
  private final Predicate<String> wanted;
  private final Iterator<RowGroup> groups;

  /** The cursors of the wanted columns, by their index in {@code leaves}. */
  private final Map<Integer, ChunkCursor> cursors = new HashMap<>();

  private List<ColumnChunk> chunks = List.of();
  private long rowsLeft;
  private final Path folder;
  private int fileNumber;

  /** The small files have values only in the {@code wanted} columns. */
  public RowGroupCutter(Path path, FileMetaData footer, Predicate<String> wanted)
      throws IOException {
    this.footer = footer;
    this.wanted = wanted;
    leaves = LeafColumn.of(footer);
    groups = footer.getRow_groups().iterator();
    file = FileChannel.open(path);
    try {
      // A temporary folder is private, so other users of the machine cannot read the rows.
      folder = Files.createTempDirectory("tidemark-");
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Deletes the previous small file and writes the next one. Returns null after the last. */
  public @Nullable Path next() throws IOException {
    Files.deleteIfExists(currentFile());
    // DuckDB caches files by name, so each file gets a new name.
    fileNumber++;
    while (rowsLeft <= 0) {
      if (!groups.hasNext()) {
        return null;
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
    write(copies, rows);
    return currentFile();
  }

  private Path currentFile() {
    return folder.resolve(fileNumber + ".parquet");
  }

  private void open(RowGroup group) throws IOException {
    closeCursors();
    chunks = group.getColumns();
    rowsLeft = group.getNum_rows();
    for (int i = 0; i < leaves.size(); i++) {
      if (wanted.test(leaves.get(i).name())) {
        cursors.put(i, new ChunkCursor(file, leaves.get(i), chunks.get(i)));
      }
    }
  }

  private void write(List<PlainChunk> copies, long rows) throws IOException {
    try (FileChannel out = FileChannel.open(currentFile(), CREATE_NEW, WRITE)) {
      out.write(US_ASCII.encode(MAGIC));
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

  /** Writes a footer that has the schema of another file and the given row groups. */
  public static void writeFooter(FileMetaData other, List<RowGroup> groups, OutputStream out)
      throws IOException {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
    FileMetaData footer = new FileMetaData(other.getVersion(), other.getSchema(), rows, groups);
    footer.setCreated_by(other.getCreated_by()).setColumn_orders(other.getColumn_orders());
    Util.writeFileMetaData(footer.setKey_value_metadata(other.getKey_value_metadata()), encoded);
    BytesUtils.writeIntLittleEndian(encoded, encoded.size());
    encoded.writeBytes(MAGIC.getBytes(US_ASCII));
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
    } finally {
      Files.deleteIfExists(currentFile());
      Files.delete(folder);
    }
  }
}
