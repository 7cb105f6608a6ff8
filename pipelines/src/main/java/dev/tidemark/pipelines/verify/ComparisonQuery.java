package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchConverter;
import dev.tidemark.core.type.Schema;
import dev.tidemark.sql.BatchQueryRunner;
import java.util.function.Consumer;

/** A pair's query, over batches of its source's columns. */
final class ComparisonQuery implements AutoCloseable {
  private final Schema input;
  private final BatchConverter conversion;
  private final BatchQueryRunner query;

  ComparisonQuery(Comparison pair) {
    input = requireNonNull(pair.bound().inputs().get(pair.input().key()));
    conversion = new BatchConverter(input, "give it another precision under 'columns'");
    query = new BatchQueryRunner(pair.bound());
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
