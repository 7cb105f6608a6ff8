package dev.tidemark.beam;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Checks the rows for one sink, and gathers those of each bundle into {@linkplain ChunkCodec
 * chunks}.
 */
final class RowsToChunks extends DoFn<Row, byte[]> {
  private static final long serialVersionUID = 1;

  /** Measuring a batch visits every column, so it is not done for each row. */
  private static final int ROWS_BETWEEN_CHECKS = 16;

  private final String sink;
  private final Schema columns;
  private transient @Nullable Batch held;
  private transient org.apache.beam.sdk.schemas.@Nullable Schema checkedSchema;

  RowsToChunks(String sink, Schema columns) {
    this.sink = sink;
    this.columns = columns;
  }

  @StartBundle
  public void start() {
    held = new Batch(columns);
  }

  @ProcessElement
  public void process(ProcessContext context) {
    Row row = context.element();
    requireFields(row);
    Batch batch = requireNonNull(held);
    for (int column = 0; column < columns.size(); column++) {
      try {
        RowValues.add(batch.vector(column), row.getValue(column));
      } catch (ValueException e) {
        throw e.in(columns.get(column).name(), "correct the value before the write to " + sink);
      }
    }
    if (batch.rows() % ROWS_BETWEEN_CHECKS == 0 && batch.isFull()) {
      context.output(ChunkCodec.encode(batch));
      batch.clear();
    }
  }

  /** Between fused steps, nothing in Beam checks that a row has its collection's schema. */
  @SuppressWarnings("ReferenceEquality")
  private void requireFields(Row row) {
    if (row.getSchema() != checkedSchema
        && !row.getSchema().getFieldNames().equals(columns.names())) {
      throw new TidemarkException(
          ErrorCode.SCHEMA_CHANGED,
          "a row for "
              + sink
              + " has the fields "
              + row.getSchema().getFieldNames()
              + ", but its collection has "
              + columns.names(),
          "build each row with the schema that setRowSchema() was given");
    }
    checkedSchema = row.getSchema();
  }

  @FinishBundle
  public void finish(FinishBundleContext context) {
    Batch rest = requireNonNull(held);
    if (rest.rows() > 0) {
      context.output(
          ChunkCodec.encode(rest), GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE);
    }
    held = null;
  }
}
