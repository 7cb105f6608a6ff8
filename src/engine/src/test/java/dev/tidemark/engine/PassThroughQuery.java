package dev.tidemark.engine;

import static java.util.stream.Collectors.toMap;

import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryDigest;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * {@code SELECT *} from one entity, with no SQL engine.
 *
 * @param text stands for the SQL. Another text counts as a changed query.
 */
record PassThroughQuery(String name, EntityKey source, String text) implements Query {
  @Override
  public String file() {
    return "pipelines/" + name + ".sql";
  }

  @Override
  public QueryRoute route() {
    return QueryRoute.PLAIN;
  }

  @Override
  public List<EntityKey> sources() {
    return List.of(source);
  }

  @Override
  public List<Query> withRefs() {
    return List.of(this);
  }

  @Override
  public List<DataCheck> checks() {
    return List.of();
  }

  @Override
  public ColumnUse columnUse() {
    return new ColumnUse() {
      @Override
      public boolean reads(String column) {
        return true;
      }

      @Override
      public boolean computesWith(String column) {
        return false;
      }
    };
  }

  @Override
  public QueryDigest digest(List<String> sourceQueries, RunIdentity run) {
    return new QueryDigest(text, Map.of(), true);
  }

  @Override
  public BoundQuery bind(
      Map<EntityKey, Schema> inputs,
      Map<EntityKey, Schema> available,
      ColumnOrigin order,
      boolean alwaysAddOrder) {
    return new Bound(this, inputs, alwaysAddOrder ? order : null);
  }

  /** {@code order} is the column to repeat as the order column; null if there is none. */
  private record Bound(PassThroughQuery query, Map<EntityKey, Schema> inputs, ColumnOrigin order)
      implements BoundQuery {
    @Override
    public Schema output() {
      Schema input = inputs.get(query.source);
      return order == null
          ? input
          : input.plus(input.get(input.indexOf(order.column())).named(SinkLoad.ORDER_COLUMN));
    }

    @Override
    public Map<String, ColumnOrigin> origins() {
      return output().names().stream()
          .collect(
              toMap(
                  name -> name,
                  name ->
                      name.equals(SinkLoad.ORDER_COLUMN)
                          ? order
                          : new ColumnOrigin(query.source, name)));
    }

    @Override
    public Set<String> sourcesOf(String column) {
      return Set.of(origins().get(column).column());
    }

    @Override
    public Runner open() {
      Schema columns = output();
      List<String> from =
          columns.names().stream().map(name -> origins().get(name).column()).toList();
      return (batch, output) ->
          output.accept(
              new Batch(
                  columns,
                  from.stream().map(name -> batch.vector(batch.schema().indexOf(name))).toList()));
    }

    @Override
    public ForChanges forChanges(List<String> logged, List<String> keys, boolean sinksFillValues) {
      return () ->
          (batch, output) -> output.accept(keys.isEmpty() ? ChangeKind.upsertsOf(batch) : batch);
    }

    @Override
    public BatchEncoder.Factory fileFormat(Schema columns) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void runOnFiles(
        Function<EntityKey, List<Path>> files,
        Map<EntityKey, List<String>> latestBy,
        int threads,
        Path spill,
        Consumer<Batch> output) {
      throw new UnsupportedOperationException();
    }

    @Override
    public List<Problem> runChecks(List<Path> files, List<String> latestBy, Path spill) {
      throw new UnsupportedOperationException();
    }
  }
}
