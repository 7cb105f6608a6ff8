package dev.tidemark.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryDigest;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Schema;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's SQL, analysed as far as it can be without seeing its sources.
 *
 * @param sql with no trailing semicolon, and without its watermark comparisons
 * @param written the query as it stands in its file
 * @param tree the same query as a syntax tree, in JSON
 * @param sources the entities that it reads, directly or through its refs
 * @param refs all the queries that it depends on, in dependency order
 * @param aggregates whether it or a ref groups rows or has a window
 * @param unknownCall the error for a function that it calls and DuckDB does not have
 */
public record SqlQuery(
    String name,
    String file,
    String sql,
    String written,
    String tree,
    QueryRoute route,
    List<EntityKey> sources,
    List<SqlQuery> refs,
    Map<EntityKey, SqlWatermarkBounds> bounds,
    boolean aggregates,
    List<DataCheck> checks,
    @Nullable Problem unknownCall)
    implements Query {

  @Override
  public ColumnUse columnUse() {
    return new SqlColumnUse(this);
  }

  @Override
  public QueryDigest digest(List<String> sourceQueries, RunIdentity run) {
    return QueryDigester.of(this, sourceQueries, run);
  }

  @Override
  public BoundQuery bind(
      Map<EntityKey, Schema> inputs,
      Map<EntityKey, Schema> available,
      @Nullable ColumnOrigin order,
      boolean alwaysAddOrder) {
    return new QueryBinder(this, inputs, available).bind(order, alwaysAddOrder);
  }

  @Override
  public void requireKnownFunctions() {
    for (SqlQuery part : withRefs()) {
      if (part.unknownCall != null) {
        throw new TidemarkException(part.unknownCall);
      }
    }
  }

  @Override
  public List<SqlQuery> withRefs() {
    return Stream.concat(refs.stream(), Stream.of(this)).toList();
  }

  /** Whether it looks rows up in an entity, and would treat rows of earlier runs as missing. */
  public boolean looksUp(EntityKey entity) {
    Predicate<SqlNode> isEntity = table -> table.relation().equals(entity.relation());
    List<SqlNode> nodes = withRefs().stream().flatMap(part -> part.root().all().stream()).toList();
    boolean matches =
        nodes.stream().anyMatch(node -> node.is("JOIN") || node.json().has("subquery_type"));
    return (matches && nodes.stream().filter(isEntity).count() > 1)
        || nodes.stream().flatMap(SqlNode::optionalTables).anyMatch(isEntity);
  }

  /** Each ref repeats the refs before it, so comparing whole refs takes exponential time. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SqlQuery query && identity().equals(query.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<List<String>> identity() {
    return withRefs().stream().map(part -> List.of(part.name, part.sql)).toList();
  }

  /** The first line of the file that has a word, outside comments. */
  FileLine placeOf(String word) {
    return placeOf(word, file, written);
  }

  static FileLine placeOf(String word, String file, String written) {
    Pattern pattern =
        Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)", Pattern.CASE_INSENSITIVE);
    List<String> lines = written.lines().map(line -> line.replaceFirst("--.*", "")).toList();
    IntStream matches =
        IntStream.range(0, lines.size()).filter(i -> pattern.matcher(lines.get(i)).find());
    return new FileLine(file, 1 + matches.findFirst().orElse(-1));
  }

  /** The same pipeline with another form of its SQL. */
  SqlQuery rewritten(String otherSql, String otherTree, List<SqlQuery> otherRefs) {
    return new SqlQuery(
        name,
        file,
        otherSql,
        written,
        otherTree,
        route,
        sources,
        otherRefs,
        bounds,
        aggregates,
        checks,
        unknownCall);
  }

  SqlNode root() {
    try {
      return SqlNode.parse(tree);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
