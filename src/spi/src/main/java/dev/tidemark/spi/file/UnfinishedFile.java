package dev.tidemark.spi.file;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written. Closing it before it is finished leaves nothing behind. */
public interface UnfinishedFile extends Closeable {
  /** Takes the contents. It is not buffered, and the caller does not close it. */
  OutputStream stream();

  /** Makes the file whole and durable, and returns its size. */
  long finish() throws IOException;
}
