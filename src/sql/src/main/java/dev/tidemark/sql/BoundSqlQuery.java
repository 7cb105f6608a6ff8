package dev.tidemark.sql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A query whose sources' columns are known.
 *
 * @param sql the query to run, which is empty on the plain route
 * @param actual the columns as DuckDB gives them
 * @param output the columns that sinks get. A column that is passed through has its source's type.
 * @param origins the source of each column that is passed through, by output name
 */
record BoundSqlQuery(
    SqlQuery query,
    String sql,
    Map<EntityKey, Schema> inputs,
    Schema actual,
    Schema output,
    Map<String, ColumnOrigin> origins)
    implements BoundQuery {
  @Override
  public Set<String> sourcesOf(String column) {
    ColumnOrigin origin = origins.get(column);
    if (origin != null) {
      return Set.of(origin.column());
    }
    Set<String> names = new RowWiseQueryRewriter(query).sourcesOf(column);
    return names.stream()
        .map(name -> input().find(name).map(Column::name).orElse(name))
        .collect(toSet());
  }

  /** The input columns of a query that has only one source. */
  Schema input() {
    return inputs.values().iterator().next();
  }

  boolean isPlain() {
    return query.route() == QueryRoute.PLAIN;
  }

  @Override
  public Runner open() {
    return new BatchQueryRunner(this);
  }

  @Override
  public ForChanges forChanges(List<String> logged, List<String> keys, boolean sinksFillValues) {
    return SqlChangeQuery.of(this, logged, keys, sinksFillValues);
  }

  @Override
  public BatchEncoder.Factory fileFormat(Schema columns) {
    return WholeSliceQuery.fileFormat(columns);
  }

  @Override
  public void runOnFiles(
      Function<EntityKey, List<Path>> files,
      Map<EntityKey, List<String>> latestBy,
      int threads,
      Path spill,
      Consumer<Batch> consumer) {
    WholeSliceQuery.run(SqlSecrets.reveal(this), files, threads, spill, consumer, latestBy);
  }

  @Override
  public List<Problem> runChecks(List<Path> files, List<String> latestBy, Path spill) {
    return DataCheckRunner.run(query, published(), files, latestBy, spill);
  }

  TidemarkException failed(Exception e) {
    return QueryBinder.failed(query, e);
  }
}
