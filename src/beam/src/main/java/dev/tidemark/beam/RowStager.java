package dev.tidemark.beam;

import dev.tidemark.engine.read.BundleStager;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.type.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Collects rows into batches for one writer, which is opened when the first batch is full. */
final class RowStager implements AutoCloseable {
  /** Measuring a batch visits every column, so it is not done for each row. */
  private static final int ROWS_BETWEEN_CHECKS = 16;

  private final JobPlans.Planned planned;
  private final String sink;
  private final Batch batch;
  private @Nullable BundleStager writer;

  RowStager(JobPlans.Planned planned, String sink, Schema columns) {
    this.planned = planned;
    this.sink = sink;
    batch = new Batch(columns);
  }

  void add(Row row) {
    for (int column = 0; column < batch.schema().size(); column++) {
      try {
        RowValues.add(batch.vector(column), row.getValue(column));
      } catch (ValueException e) {
        throw e.in(
            batch.schema().get(column).name(), "correct the value before the write to " + sink);
      }
    }
    if (batch.rows() % ROWS_BETWEEN_CHECKS == 0 && batch.isFull()) {
      flush();
    }
  }

  boolean isOpen() {
    return writer != null;
  }

  private BundleStager flush() {
    if (writer == null) {
      writer = planned.load().stage(planned.plan(), sink);
    }
    writer.write(batch);
    batch.clear();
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
