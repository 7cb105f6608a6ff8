package dev.tidemark.io;

import dev.tidemark.spi.batch.Batch;
import java.io.IOException;
import java.io.OutputStream;

/** Writes batches to a stream in one file format. It does not close the stream. */
public interface BatchEncoder {
  void write(Batch batch) throws IOException;

  /** Writes what is buffered, and the end of the file. */
  void finish() throws IOException;

  /** Starts a file. */
  interface Factory {
    BatchEncoder open(OutputStream out) throws IOException;
  }
}
