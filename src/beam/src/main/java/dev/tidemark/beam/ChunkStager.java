package dev.tidemark.beam;

import dev.tidemark.engine.read.BundleStager;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Schema;
import org.jspecify.annotations.Nullable;

/** Gathers chunks into batches for one writer, which is opened when the first batch is full. */
final class ChunkStager implements AutoCloseable {
  private final JobPlans.Planned planned;
  private final String sink;
  private final Batch held;
  private @Nullable BundleStager writer;

  ChunkStager(JobPlans.Planned planned, String sink, Schema columns) {
    this.planned = planned;
    this.sink = sink;
    held = new Batch(columns);
  }

  void add(byte[] chunk) {
    ChunkCodec.decode(chunk, held.schema(), this::add);
  }

  private void add(Batch batch) {
    if (held.rows() + batch.rows() > Batch.MAX_ROWS) {
      flush();
    }
    held.addRows(batch, row -> true);
    if (held.isFull()) {
      flush();
    }
  }

  boolean isOpen() {
    return writer != null;
  }

  /** The rows that the writer has not been given yet. */
  Batch held() {
    return held;
  }

  private BundleStager flush() {
    if (writer == null) {
      writer = planned.load().stage(planned.plan(), sink);
    }
    writer.write(held);
    held.clear();
    return writer;
  }

  StagedSplit finish() {
    return flush().finish();
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
  }
}
