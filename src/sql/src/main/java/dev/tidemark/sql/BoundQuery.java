package dev.tidemark.sql;

import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.type.Schema;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;

/**
 * A query whose sources' columns are known.
 *
 * @param sql the query to run, which is empty on the plain route
 * @param actual the columns as DuckDB gives them
 * @param output the columns that sinks get: those that are passed through have their source's type
 * @param origins by output name, for the columns that are passed through
 */
public record BoundQuery(
    Query query,
    String sql,
    Map<EntityKey, Schema> inputs,
    Schema actual,
    Schema output,
    Map<String, ColumnOrigin> origins)
    implements Serializable {

  /** The output column that holds a source column unchanged, if there is one. */
  public Optional<String> carrierOf(ColumnOrigin origin) {
    return output.names().stream().filter(name -> origin.equals(origins.get(name))).findFirst();
  }

  TidemarkException failed(Exception e) {
    return QueryBinder.failed(query, e);
  }
}
