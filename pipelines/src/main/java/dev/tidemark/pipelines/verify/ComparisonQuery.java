package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.type.Schema;
import java.util.function.Consumer;

/** Runs the query of a comparison on batches of source rows. */
final class ComparisonQuery implements AutoCloseable {
  private final Schema input;
  private final BatchConverter conversion;
  private final BoundQuery.Runner query;

  ComparisonQuery(Comparison comparison) {
    input = requireNonNull(comparison.bound().inputs().get(comparison.input().key()));
    conversion = new BatchConverter(input, "give it another precision under 'columns'");
    query = comparison.bound().open();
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
