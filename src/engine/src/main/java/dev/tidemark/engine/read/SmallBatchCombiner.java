package dev.tidemark.engine.read;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Schema;
import java.util.function.Consumer;

/** Combines the batches of small files, because SQL costs as much for one row as for thousands. */
final class SmallBatchCombiner {
  private static final int FEW_ROWS = 1024;

  private final Batch combined;
  private final Consumer<Batch> next;

  SmallBatchCombiner(Schema schema, Consumer<Batch> next) {
    combined = new Batch(schema);
    this.next = next;
  }

  void add(Batch batch) {
    if (batch.rows() >= FEW_ROWS || batch.isFull()) {
      flush();
      next.accept(batch);
      return;
    }
    for (int row = 0; row < batch.rows(); row++) {
      combined.addRow(batch, row);
    }
    if (combined.isFull()) {
      flush();
    }
  }

  void flush() {
    if (combined.rows() > 0) {
      next.accept(combined);
      combined.clear();
    }
  }
}
