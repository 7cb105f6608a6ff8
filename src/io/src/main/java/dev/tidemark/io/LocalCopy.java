package dev.tidemark.io;

import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Gives a stored file a local path, for readers that need one. A local file is used directly. An
 * object is copied to a sparse temporary file, which has gaps where nothing was fetched.
 */
public final class LocalCopy implements Closeable {
  /** Most footers come with the first request. */
  private static final int TAIL_BYTES = 64 << 10;

  /** A Parquet file ends with its footer's length and a magic word. */
  private static final int TRAILER_BYTES = 8;

  private final FileStore store;
  private final StoredFile file;
  private final Path path;
  private final boolean temporary;

  /** Fetches nothing yet. */
  public LocalCopy(FileStore store, StoredFile file) throws IOException {
    this.store = store;
    this.file = file;
    Optional<Path> local = store.local(file.path());
    temporary = local.isEmpty();
    path =
        temporary
            ? Files.createTempFile("tidemark-", ".copy")
            : LocalFileStore.regular(local.get());
  }

  public Path path() {
    return path;
  }

  public void fetchAll() throws IOException {
    fetch(0, file.size());
  }

  /** Fetches the bytes from {@code from} up to, not including, {@code to}. */
  public void fetch(long from, long to) throws IOException {
    if (temporary && from < to) {
      try (InputStream in =
              store.open(
                  new StoredFile(
                      file.path(), Math.min(to, file.size()), file.modified(), file.version()),
                  from);
          RandomAccessFile out = new RandomAccessFile(path.toFile(), "rw")) {
        out.setLength(file.size());
        in.transferTo(Channels.newOutputStream(out.getChannel().position(from)));
      }
    }
  }

  /**
   * Fetches enough of a Parquet file to describe it. One that is not Parquet is left for its reader
   * to refuse.
   */
  public void fetchFooter() throws IOException {
    long tail = Math.max(0, file.size() - TAIL_BYTES);
    fetch(tail, file.size());
    if (temporary && tail > 0) {
      try (RandomAccessFile copy = new RandomAccessFile(path.toFile(), "r")) {
        copy.seek(file.size() - TRAILER_BYTES);
        long start = file.size() - TRAILER_BYTES - Integer.reverseBytes(copy.readInt());
        if (start >= 0) {
          fetch(start, tail);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (temporary) {
      Files.deleteIfExists(path);
    }
  }
}
