package dev.tidemark.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** DuckDB's parser, and what its catalog says about functions. */
final class SqlParser {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_MACRO_DEPTH = 8;

  /** As the tree's reader, DuckDB's grammar and its transformer each say it. */
  private static final Pattern TOO_DEEP =
      Pattern.compile("too deep|memory exhausted|Max expression depth");

  private static final Pattern HINT = Pattern.compile("Did you mean \"(\\w+)\"");

  /** What a call does to rows. Later ones rule out more. */
  enum Effect {
    /** The same answer for the same arguments, one row at a time. */
    NONE,
    /** The answer may differ between calls or queries, or is not known. */
    UNSTABLE,
    AGGREGATES
  }

  private final DuckDbSession duck;
  private final Map<String, Effect> effects = new HashMap<>();
  private @Nullable Map<String, List<List<String>>> catalog;

  SqlParser(DuckDbSession duck) {
    this.duck = duck;
  }

  /** The tree of a file's one query. */
  ObjectNode parse(String sql, String file) {
    JsonNode parsed = serialize(sql);
    if (parsed.path("error").asBoolean()) {
      String why = SyntaxTrees.text(parsed, "error_message");
      if (TOO_DEEP.matcher(why).lookingAt()) {
        throw new TidemarkException(
            ErrorCode.MALFORMED_SQL,
            "the SQL is nested past the limit of about 400 levels",
            FileLine.of(file),
            "split it with WITH");
      }
      if (why.startsWith("Only SELECT")) {
        throw new TidemarkException(
            ErrorCode.MALFORMED_SQL,
            "the file holds a statement that is not a query",
            FileLine.of(file),
            "write one SELECT; a PIVOT needs its values listed with IN");
      }
      int at =
          sql.offsetByCodePoints(
              0, Math.min(parsed.path("position").asInt(), sql.codePointCount(0, sql.length())));
      String before =
          at >= sql.stripTrailing().length() ? sql.stripTrailing() : sql.substring(0, at);
      throw new TidemarkException(
          ErrorCode.MALFORMED_SQL,
          "malformed SQL: " + why.lines().findFirst().orElse(""),
          new FileLine(file, 1 + before.chars().filter(c -> c == '\n').count()),
          "correct it; pipelines are written in DuckDB's dialect");
    }
    List<JsonNode> statements = SyntaxTrees.list(parsed, "statements");
    if (statements.size() != 1) {
      throw new TidemarkException(
          ErrorCode.MALFORMED_SQL,
          "the file holds " + statements.size() + " queries",
          FileLine.of(file),
          "write exactly one SELECT in each pipeline file");
    }
    return (ObjectNode) statements.get(0).path("node");
  }

  ObjectNode expression(String sql) {
    return (ObjectNode)
        serialize("SELECT " + sql)
            .path("statements")
            .path(0)
            .path("node")
            .path("select_list")
            .path(0);
  }

  /** The text of a query's tree. */
  String print(JsonNode query) {
    JsonNode copy = query.deepCopy();
    // DuckDB prints the double 1.5e0 as 1.5, which would read back as a decimal.
    for (ObjectNode constant : SyntaxTrees.all(copy, "CONSTANT")) {
      if (SyntaxTrees.text(constant.path("value").path("type"), "id").equals("DOUBLE")) {
        String alias = SyntaxTrees.text(constant, "alias");
        ObjectNode cast =
            expression("CAST('" + constant.path("value").path("value").asText() + "' AS DOUBLE)");
        constant.removeAll().setAll(cast.put("alias", alias));
      }
    }
    ObjectNode envelope = JSON.createObjectNode().put("error", false);
    envelope.putArray("statements").addObject().set("node", copy);
    return ask("SELECT json_deserialize_sql(" + Identifiers.literal(envelope.toString()) + ")")
        .get(0)
        .get(0);
  }

  String printExpression(JsonNode expression) {
    ObjectNode query = parse("SELECT 1", "");
    query.putArray("select_list").add(expression);
    return print(query).substring("SELECT ".length());
  }

  /** The strongest effect of any call in a tree. */
  Effect effectOf(JsonNode tree) {
    return effectOf(tree, 0);
  }

  private Effect effectOf(JsonNode tree, int depth) {
    Effect strongest = Effect.NONE;
    for (ObjectNode node : SyntaxTrees.all(tree)) {
      Effect effect = Effect.NONE;
      if (SyntaxTrees.is(node, "FUNCTION")) {
        effect =
            effectOfCall(SyntaxTrees.text(node, "function_name").toLowerCase(Locale.ROOT), depth);
      } else if (SyntaxTrees.is(node, "WINDOW")) {
        effect = Effect.AGGREGATES;
      } else if (SyntaxTrees.is(node, "SUBQUERY") && node.has("class")) {
        effect = Effect.UNSTABLE;
      } else if (SyntaxTrees.is(node, "COLUMN_REF") && SyntaxTrees.isClock(node)) {
        effect = Effect.UNSTABLE;
      }
      strongest = Collections.max(List.of(strongest, effect));
    }
    return strongest;
  }

  private Effect effectOfCall(String name, int depth) {
    Effect known = effects.get(name);
    if (known != null) {
      return known;
    }
    Effect effect =
        catalog().getOrDefault(name, List.of()).stream()
            .map(
                overload ->
                    switch (overload.get(1)) {
                      case "aggregate" -> Effect.AGGREGATES;
                      case "macro" ->
                          depth < MAX_MACRO_DEPTH
                              ? effectOf(serialize("SELECT " + overload.get(3)), depth + 1)
                              : Effect.UNSTABLE;
                      // error() is marked volatile only so that it is not folded away.
                      default ->
                          overload.get(2).equals("CONSISTENT") || name.equals("error")
                              ? Effect.NONE
                              : Effect.UNSTABLE;
                    })
            .max(Comparator.naturalOrder())
            .orElse(Effect.UNSTABLE);
    effects.put(name, effect);
    return effect;
  }

  private Map<String, List<List<String>>> catalog() {
    if (catalog == null) {
      catalog =
          ask(
                  "SELECT DISTINCT lower(function_name), function_type, stability, macro_definition"
                      + " FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate',"
                      + " 'macro')")
              .stream()
              .collect(Collectors.groupingBy(row -> row.get(0)));
    }
    return catalog;
  }

  /**
   * The catalog lacks the calls that DuckDB's binder handles itself, so the binder is asked too.
   */
  boolean knowsFunction(String name) {
    return catalog().containsKey(name.toLowerCase(Locale.ROOT))
        || !complaintAbout(name).contains("does not exist");
  }

  /** The function that DuckDB takes an unknown one to be a misspelling of. */
  Optional<String> suggestFunction(String name) {
    Matcher hint = HINT.matcher(complaintAbout(name));
    return hint.find()
        ? Optional.of("did you mean " + Problem.quote(hint.group(1)) + "?")
        : Optional.empty();
  }

  private String complaintAbout(String function) {
    try {
      duck.describe("SELECT " + Identifiers.quote(function) + "(NULL)");
      return "";
    } catch (SQLException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private JsonNode serialize(String sql) {
    try {
      return JSON.readTree(
          ask("SELECT json_serialize_sql(" + Identifiers.literal(sql.replace('\0', ' ')) + ")")
              .get(0)
              .get(0));
    } catch (JsonProcessingException tooDeep) {
      return JSON.createObjectNode().put("error", true).put("error_message", "too deep");
    }
  }

  private List<List<String>> ask(String sql) {
    try {
      return duck.rows(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
