package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a plain or row-wise query on the batches of one split. */
final class BatchQueryRunner implements BoundQuery.Runner {
  private final BoundSqlQuery bound;
  private final Schema input;
  private @Nullable DuckDbSession duck;
  private @Nullable PassThroughColumns passThrough;

  BatchQueryRunner(BoundSqlQuery bound) {
    this.bound = SqlSecrets.reveal(bound);
    input = bound.input();
  }

  @Override
  public void apply(Batch batch, Consumer<Batch> output) {
    if (bound.isPlain()) {
      UnaryOperator<String> sourceName = name -> requireNonNull(bound.origins().get(name)).column();
      output.accept(pick(batch, bound.output(), sourceName));
      return;
    }
    boolean first = duck == null;
    if (duck == null) {
      duck = DuckDbSession.inMemory(1, null);
      passThrough = PassThroughColumns.of(bound, new SqlParser(duck)).orElse(null);
    }
    Batch rows = pick(batch, input, name -> name);
    PassThroughColumns bypass = passThrough;
    if (bypass == null) {
      run(duck, bound, first, rows, output);
    } else {
      Consumer<Batch> complete = answer -> output.accept(bypass.withPassedColumns(answer, rows));
      run(duck, bypass.computed(), first, bypass.numbered(rows), complete);
    }
  }

  private static void run(
      DuckDbSession duck, BoundSqlQuery query, boolean first, Batch rows, Consumer<Batch> output) {
    DuckDbQuery select = new DuckDbQuery(query.sql(), query.actual(), query.output());
    try {
      duck.expose(
          rows,
          () -> {
            if (first) {
              SourceViews.createAll(duck, query, (entity, schema) -> DuckDbSession.exposed(schema));
            }
            try (BatchReader result = duck.read(select, query::failed)) {
              result.forEach(output);
            }
          });
    } catch (SQLException e) {
      throw query.failed(e);
    }
  }

  private static Batch pick(Batch batch, Schema schema, UnaryOperator<String> sourceName) {
    IntStream indexes = schema.names().stream().map(sourceName).mapToInt(batch.schema()::indexOf);
    return new Batch(schema, indexes.mapToObj(batch::vector).toList());
  }

  @Override
  public void close() {
    if (duck != null) {
      duck.close();
    }
  }
}
