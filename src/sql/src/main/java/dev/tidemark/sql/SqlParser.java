package dev.tidemark.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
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
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Parses and prints SQL with DuckDB, and looks up functions in DuckDB's catalog. */
final class SqlParser {
  static final String DIALECT_FIX = "correct it; pipelines are written in DuckDB's dialect";

  private static final int MAX_MACRO_DEPTH = 8;

  /** The errors for too much nesting, from Jackson, DuckDB's grammar and its transformer. */
  private static final Pattern TOO_DEEP =
      Pattern.compile("too deep|memory exhausted|Max expression depth");

  private static final Pattern HINT = Pattern.compile("Did you mean \"(\\w+)\"");

  /** How a function call depends on other rows. Each constant is stronger than the last. */
  enum Effect {
    /** The result depends only on the arguments from one row. */
    NONE,
    /** The result may differ between calls or queries, or the function is unknown. */
    UNSTABLE,
    AGGREGATES
  }

  private final Supplier<DuckDbSession> duck;
  private final Map<String, Effect> effects = new HashMap<>();
  private @Nullable Map<String, List<List<String>>> catalog;

  SqlParser(DuckDbSession duck) {
    this(() -> duck);
  }

  /** The supplier is called only when DuckDB is needed, and must always give the same session. */
  SqlParser(Supplier<DuckDbSession> duck) {
    this.duck = duck;
  }

  /** The tree of a file's one query. */
  SqlNode parse(String sql, String file) {
    SqlNode parsed = serialize(sql);
    FileLine place = FileLine.of(file);
    if (parsed.isTrue("error")) {
      String why = parsed.text("error_message");
      if (TOO_DEEP.matcher(why).lookingAt()) {
        throw malformed(
            "the SQL is nested past the limit of about 400 levels", place, "split it with WITH");
      }
      if (why.startsWith("Only SELECT")) {
        String fix = "write one SELECT; a PIVOT needs its values listed with IN";
        throw malformed("the file holds a statement that is not a query", place, fix);
      }
      int position = parsed.json().path("position").asInt();
      int at = sql.offsetByCodePoints(0, Math.min(position, sql.codePointCount(0, sql.length())));
      place = lineAt(file, sql, Math.min(at, sql.stripTrailing().length()));
      throw malformed("malformed SQL: " + why.lines().findFirst().orElse(""), place, DIALECT_FIX);
    }
    List<SqlNode> statements = parsed.list("statements");
    if (statements.size() != 1) {
      String fix = "write exactly one SELECT in each pipeline file";
      throw malformed("the file holds " + statements.size() + " queries", place, fix);
    }
    return statements.get(0).path("node");
  }

  private static TidemarkException malformed(String what, FileLine place, String fix) {
    return new TidemarkException(ErrorCode.MALFORMED_SQL, what, place, fix);
  }

  static FileLine lineAt(String file, String sql, int offset) {
    return new FileLine(file, 1 + sql.chars().limit(offset).filter(c -> c == '\n').count());
  }

  SqlNode expression(String sql) {
    return serialize("SELECT " + sql).item("statements", 0).path("node").item("select_list", 0);
  }

  /** The text of a query's tree. */
  String print(SqlNode query) {
    SqlNode copy = new SqlNode(query.json().deepCopy());
    // DuckDB prints the double 1.5e0 as 1.5, which would read back as a decimal.
    for (SqlNode constant : copy.all("CONSTANT")) {
      if (constant.path("value").path("type").text("id").equals("DOUBLE")) {
        SqlNode cast = expression("CAST('" + constant.path("value").text("value") + "' AS DOUBLE)");
        cast.edit().put("alias", constant.text("alias"));
        constant.edit().removeAll().setAll(cast.edit());
      }
    }
    ObjectNode envelope = JsonNodeFactory.instance.objectNode().put("error", false);
    envelope.putArray("statements").addObject().set("node", copy.json());
    return query("SELECT json_deserialize_sql(" + Identifiers.literal(envelope.toString()) + ")")
        .get(0)
        .get(0);
  }

  String printExpression(SqlNode expression) {
    SqlNode query = parse("SELECT 1", "");
    query.edit().putArray("select_list").add(expression.json());
    return print(query).substring("SELECT ".length());
  }

  /** The strongest effect of any call in a tree. */
  Effect effectOf(SqlNode tree) {
    return effectOf(tree, 0);
  }

  private Effect effectOf(SqlNode tree, int depth) {
    Effect strongest = Effect.NONE;
    for (SqlNode node : tree.all()) {
      Effect effect = Effect.NONE;
      if (node.is("FUNCTION")) {
        effect = effectOfCall(node.text("function_name").toLowerCase(Locale.ROOT), depth);
      } else if (node.is("WINDOW")) {
        effect = Effect.AGGREGATES;
      } else if (node.is("SUBQUERY") && node.json().has("class")) {
        effect = Effect.UNSTABLE;
      } else if (node.is("COLUMN_REF") && node.isSessionFunction()) {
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
            .map(overload -> effectOfOverload(overload, depth))
            .max(Comparator.naturalOrder())
            .orElse(Effect.UNSTABLE);
    effects.put(name, effect);
    return effect;
  }

  private Effect effectOfOverload(List<String> overload, int depth) {
    return switch (overload.get(1)) {
      case "aggregate" -> Effect.AGGREGATES;
      case "macro" ->
          depth < MAX_MACRO_DEPTH
              ? effectOf(serialize("SELECT " + overload.get(3)), depth + 1)
              : Effect.UNSTABLE;
      // DuckDB marks error() as volatile only to keep its optimiser from removing the call.
      default ->
          overload.get(2).equals("CONSISTENT") || overload.get(0).equals("error")
              ? Effect.NONE
              : Effect.UNSTABLE;
    };
  }

  private Map<String, List<List<String>>> catalog() {
    if (catalog == null) {
      String query =
          "SELECT DISTINCT lower(function_name), function_type, stability, macro_definition"
              + " FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')";
      catalog = query(query).stream().collect(Collectors.groupingBy(row -> row.get(0)));
    }
    return catalog;
  }

  /**
   * The catalog lacks the calls that DuckDB's binder handles itself, so the binder is asked too.
   */
  boolean knowsFunction(String name) {
    return catalog().containsKey(name.toLowerCase(Locale.ROOT))
        || !errorOfCall(name).contains("does not exist");
  }

  /** DuckDB's suggestion for a misspelt function name. */
  Optional<String> suggestFunction(String name) {
    Matcher hint = HINT.matcher(errorOfCall(name));
    return hint.find()
        ? Optional.of("did you mean " + Problem.quote(hint.group(1)) + "?")
        : Optional.empty();
  }

  private String errorOfCall(String function) {
    try {
      duck.get().describe("SELECT " + Identifiers.quote(function) + "(NULL)");
      return "";
    } catch (SQLException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private SqlNode serialize(String sql) {
    String query = "SELECT json_serialize_sql(" + Identifiers.literal(sql.replace('\0', ' ')) + ")";
    try {
      return SqlNode.parse(query(query).get(0).get(0));
    } catch (JsonProcessingException tooDeep) {
      return new SqlNode(
          JsonNodeFactory.instance
              .objectNode()
              .put("error", true)
              .put("error_message", "too deep"));
    }
  }

  private List<List<String>> query(String sql) {
    try {
      return duck.get().rows(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
