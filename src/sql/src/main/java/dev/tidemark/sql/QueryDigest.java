package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What decides the values of a query's rows, without its comments, white space and letter case. It
 * is stored, so what goes into it must not change.
 *
 * @param rows the digest of all but the outermost select list
 * @param columns for each column that the list names: "=" and the name of a column that is passed
 *     on, empty text for a column that is left out, or else the digest of its expression
 * @param star whether every other column is passed on
 */
public record QueryDigest(String rows, Map<String, String> columns, boolean star) {
  private static final String PASSED = "=";
  private static final Set<String> NAMES = Set.of("alias", "column_names", "function_name");

  /** A comment, or else a token: a string, a quoted name, a word or a sign. */
  private static final Pattern TOKEN =
      Pattern.compile("--[^\\n]*+|(?s:/\\*.*?\\*/)|('[^']*+'|\"[^\"]*+\")|(\\w++|[^\\s;])");

  /**
   * @param sourceQueries the {@code query} of each read that has one, in the source's dialect
   * @param run whose id and start are left out, since they differ for every run
   */
  public static QueryDigest of(Query query, List<String> sourceQueries, RunIdentity run) {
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

  /**
   * The columns that both versions have, and compute differently.
   *
   * @param atSource whether a source has a column of this name now, in small letters
   */
  public List<String> changedSince(QueryDigest old, Predicate<String> atSource) {
    return Stream.concat(old.columns.keySet().stream(), columns.keySet().stream())
        .distinct()
        .sorted()
        .filter(name -> differ(old.expression(name), expression(name), atSource))
        .toList();
  }

  private static boolean differ(String was, String now, Predicate<String> atSource) {
    boolean followsRename =
        was.startsWith(PASSED)
            && now.startsWith(PASSED)
            && !atSource.test(was.substring(1))
            && atSource.test(now.substring(1));
    return !was.isEmpty() && !now.isEmpty() && !was.equals(now) && !followsRename;
  }

  private String expression(String column) {
    return columns.getOrDefault(column, star ? PASSED + column : "");
  }

  private static String describe(JsonNode item, RunIdentity run) {
    return SyntaxTrees.is(item, "COLUMN_REF") && SyntaxTrees.qualifier(item).isEmpty()
        ? PASSED + Identifiers.fold(SyntaxTrees.columnName(item))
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
