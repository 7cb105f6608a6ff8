package dev.tidemark.sql;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.sql.SqlWatermarkBounds.Comparison;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Removes the comparisons with {@code watermark()} from a query, and returns them as bounds. */
final class WatermarkFinder {
  private static final String EXAMPLE =
      "write WHERE updated_at > {{ watermark('connection', 'entity') }}, joined to other conditions"
          + " by AND";
  private static final Map<String, String> OPERATORS =
      Map.of(
          "COMPARE_GREATERTHAN",
          ">",
          "COMPARE_GREATERTHANOREQUALTO",
          ">=",
          "COMPARE_LESSTHAN",
          "<",
          "COMPARE_LESSTHANOREQUALTO",
          "<=");

  private final SqlParser parser;
  private final PipelineSpec pipeline;
  private final String runStart;
  private final Map<EntityKey, SqlWatermarkBounds> found = new LinkedHashMap<>();

  /** {@code runStart} is the text of {@code run_started_at}. */
  WatermarkFinder(SqlParser parser, PipelineSpec pipeline, String runStart) {
    this.runStart = runStart;
    this.parser = parser;
    this.pipeline = pipeline;
  }

  /** Changes {@code query} in place. */
  Map<EntityKey, SqlWatermarkBounds> extract(SqlNode query) {
    for (SqlNode select : query.all("SELECT_NODE")) {
      if (select.has("where_clause")) {
        extractFromWhere(select);
      }
    }
    for (SqlNode stray : calls(query)) {
      throw refuse(stray, "it is not in a condition of a WHERE clause", EXAMPLE);
    }
    found.forEach(WatermarkFinder::requireFloor);
    return found;
  }

  private static void requireFloor(EntityKey entity, SqlWatermarkBounds bounds) {
    if (bounds.comparisons().stream().noneMatch(Comparison::isFloor)) {
      String ceiling = "watermark() sets a ceiling on " + entity;
      String what = ceiling + " but no floor, so every run would read the old rows again";
      String fix = "add AND " + bounds.column() + " > {{ watermark(...) }}";
      throw new TidemarkException(ErrorCode.BAD_WATERMARK, what, bounds.place(), fix);
    }
  }

  private void extractFromWhere(SqlNode select) {
    List<SqlNode> kept = new ArrayList<>();
    Map<SqlNode, SqlNode> cursors = new LinkedHashMap<>();
    for (SqlNode condition : conjuncts(select.path("where_clause"))) {
      boolean nested =
          condition.all("SELECT_NODE").stream().mapToInt(inner -> calls(inner).size()).sum()
              >= calls(condition).size();
      if (nested) {
        kept.add(condition);
      } else {
        SqlNode call = new SqlNode(calls(condition).get(0).json().deepCopy());
        cursors.put(call, extractComparison(condition, select.path("from_table")));
      }
    }
    cursors.forEach(
        (call, cursor) ->
            kept.removeIf(condition -> extractMovingCeiling(condition, call, cursor)));
    SqlNode where = kept.isEmpty() ? null : kept.get(0);
    if (kept.size() > 1) {
      where = parser.expression("a AND b");
      where.edit().putArray("children").addAll(kept.stream().map(SqlNode::json).toList());
    }
    select.edit().set("where_clause", where == null ? null : where.json());
  }

  private static List<SqlNode> conjuncts(SqlNode condition) {
    return condition.text("type").equals("CONJUNCTION_AND")
        ? condition.list("children").stream().flatMap(child -> conjuncts(child).stream()).toList()
        : List.of(condition);
  }

  /**
   * As a filter, {@code cursor < now() - interval 5 minute} would lose rows, because the watermark
   * would move past them. As an upper bound of the read, it leaves them for a later run.
   */
  private boolean extractMovingCeiling(SqlNode condition, SqlNode call, SqlNode cursor) {
    String operator = OPERATORS.getOrDefault(condition.text("type"), "");
    SqlNode column = condition.path(operator.startsWith("<") ? "left" : "right");
    SqlNode value = condition.path(operator.startsWith("<") ? "right" : "left");
    boolean isCeiling =
        !operator.isEmpty()
            && column.is("COLUMN_REF")
            && column.columnName().equalsIgnoreCase(cursor.columnName())
            && (column.qualifier().isEmpty()
                || cursor.qualifier().isEmpty()
                || column.qualifier().equalsIgnoreCase(cursor.qualifier()))
            && isConstant(value)
            && (parser.effectOf(value) == SqlParser.Effect.UNSTABLE
                || value.json().toString().contains(runStart));
    if (isCeiling) {
      addBound(call, cursor.columnName(), "<" + operator.substring(1), value);
    }
    return isCeiling;
  }

  private static boolean isConstant(SqlNode value) {
    return value.all("COLUMN_REF").stream().allMatch(SqlNode::isSessionFunction)
        && value.all("SELECT_NODE").isEmpty();
  }

  /** Returns the cursor's side of the comparison. */
  private SqlNode extractComparison(SqlNode condition, SqlNode from) {
    SqlNode call = calls(condition).get(0);
    String operator = OPERATORS.get(condition.text("type"));
    if (operator == null) {
      throw refuse(
          call,
          condition.is("COMPARISON")
              ? "only > >= < and <= make a bound, and = or <> would skip rows"
              : "it is inside an OR, a NOT, a BETWEEN or a function",
          EXAMPLE);
    }
    boolean valueFirst = !calls(condition.path("left")).isEmpty();
    SqlNode column = condition.path(valueFirst ? "right" : "left");
    SqlNode value = condition.path(valueFirst ? "left" : "right");
    requireBound(call, column, value, from);
    String mirrored = (operator.startsWith(">") ? "<" : ">") + operator.substring(1);
    addBound(call, column.columnName(), valueFirst ? mirrored : operator, value);
    return column;
  }

  private void requireBound(SqlNode call, SqlNode column, SqlNode value, SqlNode from) {
    EntityKey entity = entity(call);
    if (!column.is("COLUMN_REF")) {
      throw refuse(
          call,
          "the other side is not a bare column, so the source cannot apply it",
          "compare the column itself, or CAST it in the read's 'query'");
    }
    if (!isConstant(value)) {
      throw refuse(
          call,
          "its side of the comparison also has a column or a subquery",
          "keep only constants beside watermark()");
    }
    if (calls(value).stream().anyMatch(other -> !entity(other).equals(entity))) {
      throw refuse(
          call,
          "one comparison has the watermarks of two entities",
          "give each entity a comparison of its own");
    }
    String table = column.qualifier();
    Predicate<SqlNode> isSource =
        t ->
            t.relation().equals(entity.relation())
                && (table.isEmpty() || t.alias().equalsIgnoreCase(table));
    if (from.optionalTables().anyMatch(isSource)) {
      throw refuse(
          call,
          "the entity is on the optional side of an outer join, where a bound would turn its old"
              + " rows into NULL",
          "use an inner join, or put the entity on the other side");
    }
    if (from.tables().noneMatch(isSource)) {
      String why = Problem.quote(column.columnName()) + " is not a column of " + entity;
      String source = "source('" + entity.connection() + "', '" + entity.entity() + "')";
      throw refuse(
          call,
          why + " in that query's FROM",
          "put the comparison in the SELECT that reads " + source);
    }
  }

  private void addBound(SqlNode call, String column, String operator, SqlNode value) {
    EntityKey entity = entity(call);
    SqlWatermarkBounds earlier =
        found.getOrDefault(entity, new SqlWatermarkBounds(column, List.of(), place(call)));
    if (!earlier.column().equalsIgnoreCase(column)) {
      throw refuse(
          call,
          "it is compared with two columns, " + earlier.column() + " and " + column,
          "use one cursor, or compute one in the read's 'query'");
    }
    for (SqlNode each : calls(value)) {
      each.edit().removeAll().setAll(parser.expression(SqlWatermarkBounds.WATERMARK).edit());
    }
    Set<Comparison> comparisons = new LinkedHashSet<>(earlier.comparisons());
    comparisons.add(new Comparison(operator, parser.printExpression(value)));
    found.put(
        entity,
        new SqlWatermarkBounds(earlier.column(), List.copyOf(comparisons), earlier.place()));
  }

  private static List<SqlNode> calls(SqlNode tree) {
    return tree.all("FUNCTION").stream()
        .filter(call -> call.text("function_name").startsWith(PipelineSpec.WATERMARK_CALL))
        .toList();
  }

  private EntityKey entity(SqlNode call) {
    String index = call.text("function_name").substring(PipelineSpec.WATERMARK_CALL.length());
    return pipeline.watermarks().get(Integer.parseInt(index));
  }

  private FileLine place(SqlNode call) {
    int offset = pipeline.sql().indexOf(call.text("function_name") + "(");
    return SqlParser.lineAt(pipeline.file(), pipeline.sql(), offset);
  }

  private TidemarkException refuse(SqlNode call, String why, String fix) {
    String what = "watermark() cannot become a bound on " + entity(call) + ": " + why;
    return new TidemarkException(ErrorCode.BAD_WATERMARK, what, place(call), fix);
  }
}
