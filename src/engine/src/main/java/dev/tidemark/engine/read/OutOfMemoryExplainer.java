package dev.tidemark.engine.read;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;

/** Finds the column to blame when the JVM runs out of memory during one read of a split. */
final class OutOfMemoryExplainer {
  /** A value below this size is not blamed for running out of memory. */
  private static final int LARGE_BYTES = Batch.MAX_BYTES / 2;

  private final Schema columns;
  private String column = "";
  private int largest;
  private boolean inSource = true;

  OutOfMemoryExplainer(Schema columns) {
    this.columns = columns;
  }

  /** Records the largest value of a batch, and then runs the work that processes the batch. */
  void observe(Batch batch, Runnable work) {
    for (int i = 0; i < batch.schema().size(); i++) {
      Vector vector = batch.vector(i);
      for (int row = 0; vector.bytes() >= LARGE_BYTES && row < vector.size(); row++) {
        if (vector.bytes(row) > largest) {
          largest = vector.bytes(row);
          column = batch.schema().get(i).name();
        }
      }
    }
    inSource = false;
    work.run();
    inSource = true;
  }

  void endSource() {
    inSource = false;
  }

  /** Returns the error for the user. Throws {@code cause} itself if no column is to blame. */
  TidemarkException explain(OutOfMemoryError cause) {
    if (largest >= LARGE_BYTES) {
      return LargeValueErrors.refused(column, largest).because(cause);
    }
    if (inSource) {
      return LargeValueErrors.outOfMemory(columns, cause);
    }
    throw cause;
  }
}
