package dev.tidemark.io;

import dev.tidemark.spi.file.UnfinishedFile;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A new file on disk. A large one is flushed in the background while it is written, so that {@link
 * #finish} has little left to wait for.
 */
final class UnfinishedLocalFile implements UnfinishedFile {
  private static final long FLUSH_BYTES = 8 << 20;

  private final Path file;
  private final FileChannel channel;
  private CompletableFuture<Void> flush = CompletableFuture.completedFuture(null);
  private long unflushedBytes;
  private boolean finished;

  UnfinishedLocalFile(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  @Override
  public OutputStream stream() {
    return new FilterOutputStream(Channels.newOutputStream(channel)) {
      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        out.write(bytes, start, length);
        unflushedBytes += length;
        if (unflushedBytes >= FLUSH_BYTES && flush.isDone()) {
          awaitFlush();
          unflushedBytes = 0;
          flush = CompletableFuture.runAsync(UnfinishedLocalFile.this::flushToDisk);
        }
      }
    };
  }

  private void flushToDisk() {
    try {
      channel.force(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The system reports a failed write only once, so no flush's result may be ignored. */
  private void awaitFlush() throws IOException {
    try {
      flush.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof UncheckedIOException failed
          ? failed.getCause()
          : new IOException(e.getCause());
    }
  }

  @Override
  public long finish() throws IOException {
    awaitFlush();
    channel.force(true);
    finished = true;
    return channel.size();
  }

  @Override
  public void close() throws IOException {
    channel.close();
    if (!finished) {
      Files.deleteIfExists(file);
    }
  }
}
