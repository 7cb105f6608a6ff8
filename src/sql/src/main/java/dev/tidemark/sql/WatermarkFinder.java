package dev.tidemark.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Takes the comparisons with {@code watermark()} out of a query, to become the bounds of reads. */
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
  Map<EntityKey, SqlWatermarkBounds> extract(ObjectNode query) {
    for (ObjectNode select : SyntaxTrees.all(query, "SELECT_NODE")) {
      if (SyntaxTrees.has(select, "where_clause")) {
        takeFrom(select);
      }
    }
    for (ObjectNode stray : calls(query)) {
      throw refuse(stray, "it is not in a condition of a WHERE clause", EXAMPLE);
    }
    found.forEach(
        (entity, bounds) -> {
          if (bounds.comparisons().stream().noneMatch(SqlWatermarkBounds.Comparison::isFloor)) {
            throw new TidemarkException(
                ErrorCode.BAD_WATERMARK,
                "watermark() sets a ceiling on "
                    + entity
                    + " but no floor, so every run would read the old rows again",
                bounds.place(),
                "add AND " + bounds.column() + " > {{ watermark(...) }}");
          }
        });
    return found;
  }

  private void takeFrom(ObjectNode select) {
    List<JsonNode> kept = new ArrayList<>();
    Map<ObjectNode, JsonNode> cursors = new LinkedHashMap<>();
    for (JsonNode condition : conjuncts(select.path("where_clause"))) {
      boolean nested =
          SyntaxTrees.all(condition, "SELECT_NODE").stream()
                  .mapToInt(inner -> calls(inner).size())
                  .sum()
              >= calls(condition).size();
      if (nested) {
        kept.add(condition);
      } else {
        ObjectNode call = calls(condition).get(0).deepCopy();
        cursors.put(call, take(condition, select.path("from_table")));
      }
    }
    cursors.forEach(
        (call, cursor) -> kept.removeIf(condition -> takeMovingCeiling(condition, call, cursor)));
    if (kept.size() < 2) {
      select.set("where_clause", kept.isEmpty() ? null : kept.get(0));
    } else {
      select.set(
          "where_clause",
          parser.expression("a AND b").set("children", select.arrayNode().addAll(kept)));
    }
  }

  private static List<JsonNode> conjuncts(JsonNode condition) {
    return SyntaxTrees.text(condition, "type").equals("CONJUNCTION_AND")
        ? SyntaxTrees.list(condition, "children").stream()
            .flatMap(child -> conjuncts(child).stream())
            .toList()
        : List.of(condition);
  }

  /**
   * As a filter, {@code cursor < now() - interval 5 minute} would drop rows for good, because the
   * watermark would pass them. As a ceiling it makes them wait.
   */
  private boolean takeMovingCeiling(JsonNode condition, ObjectNode call, JsonNode cursor) {
    String operator = OPERATORS.getOrDefault(SyntaxTrees.text(condition, "type"), "");
    JsonNode column = condition.path(operator.startsWith("<") ? "left" : "right");
    JsonNode value = condition.path(operator.startsWith("<") ? "right" : "left");
    boolean isCeiling =
        !operator.isEmpty()
            && SyntaxTrees.is(column, "COLUMN_REF")
            && SyntaxTrees.columnName(column).equalsIgnoreCase(SyntaxTrees.columnName(cursor))
            && (SyntaxTrees.qualifier(column).isEmpty()
                || SyntaxTrees.qualifier(cursor).isEmpty()
                || SyntaxTrees.qualifier(column).equalsIgnoreCase(SyntaxTrees.qualifier(cursor)))
            && isConstant(value)
            && (parser.effectOf(value) == SqlParser.Effect.UNSTABLE
                || value.toString().contains(runStart));
    if (isCeiling) {
      add(call, SyntaxTrees.columnName(cursor), "<" + operator.substring(1), value);
    }
    return isCeiling;
  }

  private static boolean isConstant(JsonNode value) {
    return SyntaxTrees.all(value, "COLUMN_REF").stream().allMatch(SyntaxTrees::isClock)
        && SyntaxTrees.all(value, "SELECT_NODE").isEmpty();
  }

  /** Returns the cursor's side of the comparison. */
  private JsonNode take(JsonNode condition, JsonNode from) {
    ObjectNode call = calls(condition).get(0);
    String operator = OPERATORS.get(SyntaxTrees.text(condition, "type"));
    if (operator == null) {
      throw refuse(
          call,
          SyntaxTrees.is(condition, "COMPARISON")
              ? "only > >= < and <= make a bound, and = or <> would skip rows"
              : "it is inside an OR, a NOT, a BETWEEN or a function",
          EXAMPLE);
    }
    boolean valueFirst = !calls(condition.path("left")).isEmpty();
    JsonNode column = condition.path(valueFirst ? "right" : "left");
    JsonNode value = condition.path(valueFirst ? "left" : "right");
    requireBound(call, column, value, from);
    add(
        call,
        SyntaxTrees.columnName(column),
        valueFirst ? (operator.startsWith(">") ? "<" : ">") + operator.substring(1) : operator,
        value);
    return column;
  }

  private void requireBound(ObjectNode call, JsonNode column, JsonNode value, JsonNode from) {
    EntityKey entity = entity(call);
    if (!SyntaxTrees.is(column, "COLUMN_REF")) {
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
    String table = SyntaxTrees.qualifier(column);
    Predicate<JsonNode> isSource =
        t ->
            SyntaxTrees.relation(t).equals(entity.relation())
                && (table.isEmpty() || SyntaxTrees.alias(t).equalsIgnoreCase(table));
    if (SyntaxTrees.optionalTables(from).stream().anyMatch(isSource)) {
      throw refuse(
          call,
          "the entity is on the optional side of an outer join, where a bound would turn its old"
              + " rows into NULL",
          "use an inner join, or put the entity on the other side");
    }
    if (SyntaxTrees.tables(from).stream().noneMatch(isSource)) {
      throw refuse(
          call,
          Problem.quote(SyntaxTrees.columnName(column))
              + " is not a column of "
              + entity
              + " in that query's FROM",
          "put the comparison in the SELECT that reads source('"
              + entity.connection()
              + "', '"
              + entity.entity()
              + "')");
    }
  }

  private void add(ObjectNode call, String column, String operator, JsonNode value) {
    EntityKey entity = entity(call);
    SqlWatermarkBounds earlier =
        found.getOrDefault(entity, new SqlWatermarkBounds(column, List.of(), place(call)));
    if (!earlier.column().equalsIgnoreCase(column)) {
      throw refuse(
          call,
          "it is compared with two columns, " + earlier.column() + " and " + column,
          "use one cursor, or compute one in the read's 'query'");
    }
    calls(value)
        .forEach(each -> each.removeAll().setAll(parser.expression(SqlWatermarkBounds.WATERMARK)));
    SqlWatermarkBounds.Comparison comparison =
        new SqlWatermarkBounds.Comparison(operator, parser.printExpression(value));
    found.put(
        entity,
        new SqlWatermarkBounds(
            earlier.column(),
            Stream.concat(earlier.comparisons().stream(), Stream.of(comparison))
                .distinct()
                .toList(),
            earlier.place()));
  }

  private static List<ObjectNode> calls(JsonNode tree) {
    return SyntaxTrees.all(tree, "FUNCTION").stream()
        .filter(
            call -> SyntaxTrees.text(call, "function_name").startsWith(PipelineSpec.WATERMARK_CALL))
        .toList();
  }

  private EntityKey entity(JsonNode call) {
    return pipeline
        .watermarks()
        .get(
            Integer.parseInt(
                SyntaxTrees.text(call, "function_name")
                    .substring(PipelineSpec.WATERMARK_CALL.length())));
  }

  private FileLine place(JsonNode call) {
    String before =
        pipeline
            .sql()
            .substring(0, pipeline.sql().indexOf(SyntaxTrees.text(call, "function_name") + "("));
    return new FileLine(pipeline.file(), 1 + before.chars().filter(c -> c == '\n').count());
  }

  private TidemarkException refuse(JsonNode call, String why, String fix) {
    return new TidemarkException(
        ErrorCode.BAD_WATERMARK,
        "watermark() cannot become a bound on " + entity(call) + ": " + why,
        place(call),
        fix);
  }
}
