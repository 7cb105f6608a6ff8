package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.type.Schema;
import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs a plain or row-wise query on the batches of one split. */
public final class BatchQueryRunner implements AutoCloseable {
  private final BoundQuery bound;
  private final Schema input;
  private @Nullable DuckDbSession duck;
  private @Nullable PassThroughColumns bypass;

  public BatchQueryRunner(BoundQuery bound) {
    this.bound = bound;
    input = bound.inputs().values().iterator().next();
  }

  /**
   * Gives {@code output} the query's answer for one batch, which has at least the input columns.
   */
  public void apply(Batch batch, Consumer<Batch> output) {
    if (bound.query().route() == QueryRoute.PLAIN) {
      output.accept(
          pick(batch, bound.output(), name -> requireNonNull(bound.origins().get(name)).column()));
      return;
    }
    boolean first = duck == null;
    if (duck == null) {
      duck = DuckDbSession.inMemory(1, null);
      bypass = PassThroughColumns.of(bound, new SqlParser(duck)).orElse(null);
    }
    Batch rows = pick(batch, input, name -> name);
    PassThroughColumns around = bypass;
    if (around == null) {
      run(duck, bound, first, rows, output);
    } else {
      run(
          duck,
          around.computed(),
          first,
          around.numbered(rows),
          answer -> output.accept(around.completed(answer, rows)));
    }
  }

  private static void run(
      DuckDbSession duck, BoundQuery query, boolean first, Batch rows, Consumer<Batch> output) {
    try {
      duck.expose(
          rows,
          () -> {
            if (first) {
              SourceViews.createAll(duck, query, (entity, schema) -> DuckDbSession.exposed(schema));
            }
            try (BatchReader result =
                duck.read(
                    new DuckDbQuery(query.sql(), query.actual(), query.output()), query::failed)) {
              result.forEach(output);
            }
          });
    } catch (SQLException e) {
      throw query.failed(e);
    }
  }

  private static Batch pick(Batch batch, Schema schema, UnaryOperator<String> sourceName) {
    return new Batch(
        schema,
        schema.names().stream()
            .map(name -> batch.vector(batch.schema().indexOf(sourceName.apply(name))))
            .toList());
  }

  @Override
  public void close() {
    if (duck != null) {
      duck.close();
    }
  }
}
