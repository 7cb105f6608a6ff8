package dev.tidemark.connectors.files;

import dev.tidemark.parquet.RowGroupCutter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;

/** The small files that a Parquet file of wide rows is cut into. One exists at a time. */
final class CutParquetFiles implements Closeable {
  private final RowGroupCutter cutter;
  private final Path folder;
  private int number;

  CutParquetFiles(Path file, FileMetaData footer, Predicate<String> wanted) throws IOException {
    cutter = new RowGroupCutter(file, footer, wanted);
    try {
      // The folder keeps other users of the machine from the rows.
      folder = Files.createTempDirectory("tidemark-");
    } catch (IOException e) {
      cutter.close();
      throw e;
    }
  }

  /** The next file, which takes the place of the one before; null after the last. */
  @Nullable Path next() throws IOException {
    Files.deleteIfExists(current());
    // DuckDB remembers files by name, so each has a new one.
    number++;
    return cutter.writeNext(current()) ? current() : null;
  }

  private Path current() {
    return folder.resolve(number + ".parquet");
  }

  @Override
  public void close() throws IOException {
    try (cutter) {
      Files.deleteIfExists(current());
      Files.delete(folder);
    }
  }
}
