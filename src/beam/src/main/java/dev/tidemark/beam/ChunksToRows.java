package dev.tidemark.beam;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.Row;

/** Emits the rows of each of the {@linkplain ChunkCodec chunks} that a read gives. */
final class ChunksToRows extends DoFn<byte[], Row> {
  private static final long serialVersionUID = 1;

  private final Schema columns;
  private final org.apache.beam.sdk.schemas.Schema fields;

  ChunksToRows(Schema columns, org.apache.beam.sdk.schemas.Schema fields) {
    this.columns = columns;
    this.fields = fields;
  }

  @ProcessElement
  public void process(ProcessContext context) {
    ChunkCodec.decode(context.element(), columns, batch -> emit(batch, context));
  }

  private void emit(Batch batch, ProcessContext context) {
    for (int row = 0; row < batch.rows(); row++) {
      Object[] values = new Object[columns.size()];
      for (int column = 0; column < values.length; column++) {
        values[column] = RowValues.get(batch.vector(column), row);
      }
      context.output(Row.withSchema(fields).attachValues(values));
    }
  }
}
