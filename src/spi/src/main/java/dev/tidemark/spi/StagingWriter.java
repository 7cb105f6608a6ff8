package dev.tidemark.spi;

import dev.tidemark.spi.batch.Batch;

/** One attempt to stage the rows of one split. Without a receipt its rows are never published. */
public interface StagingWriter extends AutoCloseable {
  void write(Batch batch);

  /** Ends the attempt after its last row. The staged rows must then outlive this process. */
  StagingReceipt finish();

  @Override
  void close();
}
