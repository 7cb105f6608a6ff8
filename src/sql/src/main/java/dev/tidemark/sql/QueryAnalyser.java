package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Analyses the pipelines of one project, each after those that it refers to. */
public final class QueryAnalyser implements AutoCloseable {
  private static final int MAX_NESTING = 64;

  private final SqlParser parser = new SqlParser(this::duck);
  private final Map<String, SqlQuery> analysed = new HashMap<>();
  private final RunIdentity run;
  private @Nullable DuckDbSession duck;

  public QueryAnalyser(RunIdentity run) {
    this.run = run;
  }

  /** Loads DuckDB and its parser, so that the first real use is fast. */
  public static void warmUp() {
    try (DuckDbSession duck = DuckDbSession.inMemory(1, null)) {
      new SqlParser(duck).expression("1");
    }
  }

  /** The pipeline's query, or nothing if one of its refs had an error. */
  public Optional<SqlQuery> analyse(PipelineSpec pipeline) {
    SqlNode root =
        SelectAllParser.parse(pipeline.sql())
            .orElseGet(() -> parser.parse(pipeline.sql(), pipeline.file()));
    Map<EntityKey, SqlWatermarkBounds> bounds =
        new WatermarkFinder(parser, pipeline, run.startedAt().toString()).extract(root);
    if (bounds.isEmpty() && !pipeline.watermarks().isEmpty()) {
      throw new TidemarkException(
          ErrorCode.BAD_WATERMARK,
          "watermark() stands inside quotes",
          FileLine.of(pipeline.file()),
          "remove the quotes; the call is a typed value already");
    }
    if (!analysed.keySet().containsAll(pipeline.refs())) {
      return Optional.empty();
    }
    List<SqlQuery> refs =
        pipeline.refs().stream()
            .flatMap(ref -> requireNonNull(analysed.get(ref)).withRefs().stream())
            .map(SqlQuery::name)
            .distinct()
            .map(name -> requireNonNull(analysed.get(name)))
            .toList();
    List<EntityKey> sources =
        Stream.concat(
                pipeline.sources().stream(), refs.stream().flatMap(ref -> ref.sources().stream()))
            .distinct()
            .toList();
    SqlParser.Effect effect = parser.effectOf(root);
    boolean aggregates =
        effect == SqlParser.Effect.AGGREGATES
            || root.all("SELECT_NODE").stream().anyMatch(QueryAnalyser::groups)
            || refs.stream().anyMatch(SqlQuery::aggregates);

    QueryRoute route = QueryRoute.WHOLE;
    if (effect == SqlParser.Effect.NONE && sources.size() == 1 && isRowWise(root, root, 0)) {
      route = refs.isEmpty() && isPlain(root) ? QueryRoute.PLAIN : QueryRoute.ROW_WISE;
    }
    // Only the parser can remove a final semicolon that is followed by comments.
    String written = pipeline.sql().replaceFirst(";\\s*\\z", "");
    String sql = bounds.isEmpty() && !written.contains(";") ? written : parser.print(root);
    SqlQuery query =
        new SqlQuery(
            pipeline.name(),
            pipeline.file(),
            sql,
            pipeline.sql(),
            root.json().toString(),
            route,
            sources,
            refs,
            bounds,
            aggregates,
            pipeline.checks(),
            route == QueryRoute.WHOLE ? unknownCall(root, pipeline) : null);
    analysed.put(pipeline.name(), query);
    return Optional.of(query);
  }

  private @Nullable Problem unknownCall(SqlNode root, PipelineSpec pipeline) {
    for (SqlNode call : root.all("FUNCTION")) {
      String name = call.text("function_name");
      if (!parser.knowsFunction(name)) {
        return new Problem(
            ErrorCode.MALFORMED_SQL,
            "DuckDB has no function " + Problem.quote(name),
            SqlQuery.placeOf(name, pipeline.file(), pipeline.sql()),
            parser.suggestFunction(name).orElse(SqlParser.DIALECT_FIX));
      }
    }
    return null;
  }

  private static boolean groups(SqlNode select) {
    return select.has("group_expressions", "group_sets", "having")
        || !select.text("aggregate_handling").equals("STANDARD_HANDLING");
  }

  /** Whether a query is certainly a chain of filters and projections over one scan. */
  private boolean isRowWise(SqlNode root, SqlNode select, int depth) {
    SqlNode from = select.path("from_table");
    if (depth > MAX_NESTING
        || !select.is("SELECT_NODE")
        || groups(select)
        || select.has("modifiers", "qualify", "sample")
        || from.has("sample")) {
      return false;
    }
    if (!from.relation().isEmpty()) {
      SqlQuery ref = analysed.get(from.relation());
      return ref == null || ref.route() != QueryRoute.WHOLE;
    }
    return from.innerQuery(root).filter(query -> isRowWise(root, query, depth + 1)).isPresent();
  }

  private static boolean isPlain(SqlNode select) {
    SqlNode from = select.path("from_table");
    Predicate<String> isTable = name -> name.isEmpty() || name.equalsIgnoreCase(from.alias());
    Predicate<SqlNode> isColumn =
        item ->
            item.is("COLUMN_REF")
                && item.texts("column_names").size() <= 2
                && isTable.test(item.qualifier())
                && !item.columnName().equalsIgnoreCase(from.text("alias"));
    Predicate<SqlNode> isStar =
        item -> item.isSimpleStar() && isTable.test(item.text("relation_name"));
    return !from.relation().isEmpty()
        && !from.has("column_name_alias")
        && !select.has("where_clause")
        && !select.path("cte_map").has("map")
        && select.list("select_list").stream().allMatch(isColumn.or(isStar));
  }

  private DuckDbSession duck() {
    if (duck == null) {
      duck = DuckDbSession.inMemory(1, null);
    }
    return duck;
  }

  @Override
  public void close() {
    if (duck != null) {
      duck.close();
    }
  }
}
