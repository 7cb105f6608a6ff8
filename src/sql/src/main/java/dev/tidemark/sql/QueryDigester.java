package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.engine.query.QueryDigest;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Computes a {@link QueryDigest}. Digests are stored, so what goes into one must not change. */
final class QueryDigester {
  private static final Set<String> NAMES = Set.of("alias", "column_names", "function_name");

  /** A comment, or else a token: a string, a quoted name, a word or a sign. */
  private static final Pattern TOKEN =
      Pattern.compile("--[^\\n]*+|(?s:/\\*.*?\\*/)|('[^']*+'|\"[^\"]*+\")|(\\w++|[^\\s;])");

  private QueryDigester() {}

  /** The id and the start of the run are left out, since they differ for every run. */
  static QueryDigest of(SqlQuery query, List<String> sourceQueries, RunIdentity run) {
    ObjectNode root = withoutTableAlias(query.root());
    StringBuilder rest = new StringBuilder();
    Map<String, String> columns = new TreeMap<>();
    boolean star = false;
    for (JsonNode item : SyntaxTrees.list(root, "select_list")) {
      if (SyntaxTrees.is(item, "STAR")) {
        star = true;
        SyntaxTrees.texts(item, "exclude_list")
            .forEach(name -> columns.putIfAbsent(Identifiers.fold(name), ""));
        for (JsonNode entry : SyntaxTrees.list(item, "replace_list")) {
          columns.put(
              Identifiers.fold(SyntaxTrees.text(entry, "key")), describe(entry.path("value"), run));
        }
        ((ObjectNode) item).remove(List.of("exclude_list", "replace_list"));
        if (!SyntaxTrees.isSimpleStar(item) || !SyntaxTrees.text(item, "relation_name").isEmpty()) {
          rest.append(canonical(item, run));
        }
      } else if (!SyntaxTrees.text(item, "alias").isEmpty()) {
        columns.put(Identifiers.fold(SyntaxTrees.text(item, "alias")), describe(item, run));
      } else if (SyntaxTrees.is(item, "COLUMN_REF")) {
        columns.put(Identifiers.fold(SyntaxTrees.columnName(item)), describe(item, run));
      }
    }
    root.remove("select_list");
    rest.append(canonical(root, run));
    query.refs().forEach(ref -> rest.append(canonical(withoutTableAlias(ref.root()), run)));
    sourceQueries.forEach(sql -> rest.append(tokens(sql)));
    return new QueryDigest(Identifiers.digest(rest.toString()), columns, star);
  }

  private static String describe(JsonNode item, RunIdentity run) {
    return SyntaxTrees.is(item, "COLUMN_REF") && SyntaxTrees.qualifier(item).isEmpty()
        ? QueryDigest.PASSED + Identifiers.fold(SyntaxTrees.columnName(item))
        : Identifiers.digest(canonical(((ObjectNode) item).without("alias"), run));
  }

  /** In a query of one table, {@code o.id} and {@code id} are the same. */
  private static ObjectNode withoutTableAlias(ObjectNode root) {
    if (root.path("from_table") instanceof ObjectNode table
        && SyntaxTrees.is(table, "BASE_TABLE")) {
      String alias = SyntaxTrees.alias(table);
      table.remove("alias");
      for (ObjectNode node : SyntaxTrees.all(root)) {
        if (SyntaxTrees.is(node, "COLUMN_REF")
            && SyntaxTrees.texts(node, "column_names").size() == 2
            && SyntaxTrees.qualifier(node).equalsIgnoreCase(alias)) {
          node.withArrayProperty("column_names").remove(0);
        } else if (SyntaxTrees.is(node, "STAR")
            && SyntaxTrees.text(node, "relation_name").equalsIgnoreCase(alias)) {
          node.remove("relation_name");
        }
      }
    }
    return root;
  }

  /** Fields that hold nothing are left out, so that a later DuckDB may add more of them. */
  private static String canonical(JsonNode node, RunIdentity run) {
    if (node.isArray()) {
      StringJoiner items = new StringJoiner(",", "[", "]");
      node.forEach(item -> items.add(canonical(item, run)));
      return items.toString();
    }
    if (!node.isObject()) {
      return node.toString()
          .replace(run.id(), "run_id")
          .replace(run.startedAt().toString(), "run_started_at");
    }
    Map<String, String> fields = new TreeMap<>();
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      String value = canonical(field.getValue(), run);
      if (!field.getKey().equals("query_location")
          && !Set.of("null", "false", "\"\"", "[]", "{}").contains(value)) {
        fields.put(
            field.getKey(), NAMES.contains(field.getKey()) ? Identifiers.fold(value) : value);
      }
    }
    return fields.toString();
  }

  private static String tokens(String sql) {
    return TOKEN
        .matcher(sql)
        .results()
        .flatMap(
            token ->
                token.group(2) == null
                    ? Stream.ofNullable(token.group(1))
                    : Stream.of(Identifiers.fold(token.group(2))))
        .collect(joining(" ", "(", ")"));
  }
}
