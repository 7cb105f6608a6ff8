package dev.tidemark.sql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.query.QueryDigest;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Computes a {@link QueryDigest}. Digests are stored, so what goes into one must not change. */
final class QueryDigester {
  private static final Set<String> NAMES = Set.of("alias", "column_names", "function_name");

  /** A comment, or else a token: a string, a quoted name, a word or a sign. */
  private static final Pattern TOKEN =
      Pattern.compile("--[^\\n]*+|(?s:/\\*.*?\\*/)|('[^']*+'|\"[^\"]*+\")|(\\w++|[^\\s;])");

  private QueryDigester() {}

  /** The id and the start of the run are left out, since they differ for every run. */
  static QueryDigest of(SqlQuery query, List<String> sourceQueries, RunIdentity run) {
    SqlNode root = withoutTableAlias(query.root());
    StringBuilder rest = new StringBuilder();
    Map<String, String> columns = new TreeMap<>();
    boolean star = false;
    for (SqlNode item : root.list("select_list")) {
      if (item.is("STAR")) {
        star = true;
        item.texts("exclude_list").forEach(name -> columns.putIfAbsent(Identifiers.fold(name), ""));
        for (SqlNode entry : item.list("replace_list")) {
          columns.put(Identifiers.fold(entry.text("key")), describe(entry.path("value"), run));
        }
        item.edit().remove(List.of("exclude_list", "replace_list"));
        if (!item.isSimpleStar() || !item.text("relation_name").isEmpty()) {
          rest.append(canonical(item.json(), run));
        }
      } else if (!item.text("alias").isEmpty()) {
        columns.put(Identifiers.fold(item.text("alias")), describe(item, run));
      } else if (item.is("COLUMN_REF")) {
        columns.put(Identifiers.fold(item.columnName()), describe(item, run));
      }
    }
    rest.append(canonical(root.edit().without("select_list"), run));
    query.refs().forEach(ref -> rest.append(canonical(withoutTableAlias(ref.root()).json(), run)));
    sourceQueries.forEach(sql -> rest.append(tokens(sql)));
    return new QueryDigest(Identifiers.digest(rest.toString()), columns, star);
  }

  private static String describe(SqlNode item, RunIdentity run) {
    return item.is("COLUMN_REF") && item.qualifier().isEmpty()
        ? QueryDigest.PASSED + Identifiers.fold(item.columnName())
        : Identifiers.digest(canonical(item.edit().without("alias"), run));
  }

  /** In a query of one table, {@code o.id} and {@code id} are the same. */
  private static SqlNode withoutTableAlias(SqlNode root) {
    SqlNode table = root.path("from_table");
    if (table.is("BASE_TABLE")) {
      String alias = table.alias();
      table.edit().remove("alias");
      for (SqlNode node : root.all()) {
        if (node.is("COLUMN_REF")
            && node.texts("column_names").size() == 2
            && node.qualifier().equalsIgnoreCase(alias)) {
          node.edit().withArrayProperty("column_names").remove(0);
        } else if (node.is("STAR") && node.text("relation_name").equalsIgnoreCase(alias)) {
          node.edit().remove("relation_name");
        }
      }
    }
    return root;
  }

  /** Empty fields are left out, so that a later DuckDB can add fields and keep the digest. */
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
    StringJoiner tokens = new StringJoiner(" ", "(", ")");
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      if (token.group(1) != null) {
        tokens.add(token.group(1));
      } else if (token.group(2) != null) {
        tokens.add(Identifiers.fold(token.group(2)));
      }
    }
    return tokens.toString();
  }
}
