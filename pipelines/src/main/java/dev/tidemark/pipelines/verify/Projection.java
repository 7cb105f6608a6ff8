package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.Conversion;
import dev.tidemark.core.type.Schema;
import dev.tidemark.sql.BatchQuery;
import java.util.function.Consumer;

/** A pair's query, over batches of its source's columns. */
final class Projection implements AutoCloseable {
  private final Schema input;
  private final Conversion conversion;
  private final BatchQuery query;

  Projection(Pair pair) {
    input = requireNonNull(pair.bound().inputs().get(pair.input().key()));
    conversion = new Conversion(input, "give it another precision under 'columns'");
    query = new BatchQuery(pair.bound());
  }

  void apply(Batch batch, Consumer<Batch> output) {
    if (batch.rows() > 0) {
      query.apply(conversion.apply(batch.pick(input)), output);
    }
  }

  @Override
  public void close() {
    query.close();
  }
}
