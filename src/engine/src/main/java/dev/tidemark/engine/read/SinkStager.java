package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.spec.WriteSpec;

/** Stages the rows of one attempt at one split in one sink. Failures are attributed to the sink. */
public final class SinkStager implements StagingWriter {
  private final FailureContext context;
  private final Sink sink;
  private final StagingWriter writer;

  public SinkStager(Backends backends, WriteSpec write, SinkLoad load, int split) {
    context = FailureContext.of(write);
    sink = backends.sink(write);
    try {
      writer = context.get(() -> sink.stage(load, split));
    } catch (RuntimeException e) {
      sink.close();
      throw e;
    }
  }

  @Override
  public void write(Batch batch) {
    context.run(() -> writer.write(batch));
  }

  @Override
  public StagingReceipt finish() {
    return context.get(writer::finish);
  }

  @Override
  public void close() {
    try (sink) {
      context.run(writer::close);
    }
  }
}
