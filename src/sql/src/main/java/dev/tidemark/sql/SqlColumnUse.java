package dev.tidemark.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Which source columns a query may touch, and which it may compute with. It errs towards yes. */
final class SqlColumnUse implements Query.ColumnUse {
  private final Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> computed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Set<String>> excludedByStars = new ArrayList<>();
  private boolean everything;
  private boolean comparesUnnamed;

  SqlColumnUse(SqlQuery query) {
    List<JsonNode> renames = new ArrayList<>();
    query.withRefs().forEach(part -> survey(part.root(), renames));
    for (boolean grew = true; grew; ) {
      grew = false;
      for (JsonNode item : renames) {
        grew |=
            computed.contains(SyntaxTrees.text(item, "alias"))
                && computed.add(SyntaxTrees.columnName(item));
      }
    }
    if (query.route() == QueryRoute.PLAIN) {
      SyntaxTrees.all(query.root(), "STAR")
          .forEach(
              star ->
                  excludedByStars.add(
                      SyntaxTrees.texts(star, "exclude_list").stream()
                          .map(Identifiers::fold)
                          .collect(Collectors.toSet())));
      everything = false;
    }
  }

  @Override
  public boolean reads(String column) {
    return everything
        || named.contains(column)
        || excludedByStars.stream()
            .anyMatch(excluded -> !excluded.contains(Identifiers.fold(column)));
  }

  @Override
  public boolean computesWith(String column) {
    return comparesUnnamed || computed.contains(column);
  }

  /** Whether a node can compare or compute with columns that it does not name. */
  private static boolean isOpaque(JsonNode node) {
    return SyntaxTrees.is(node, "DISTINCT_MODIFIER")
        || SyntaxTrees.is(node, "PIVOT")
        || SyntaxTrees.is(node, "POSITIONAL_REFERENCE")
        || (SyntaxTrees.is(node, "STAR") && node.path("columns").asBoolean())
        || (node.has("setop_type")
            && !(SyntaxTrees.text(node, "setop_type").startsWith("UNION")
                && node.path("setop_all").asBoolean()))
        || SyntaxTrees.has(node, "column_name_alias")
        || SyntaxTrees.has(node, "aliases")
        || SyntaxTrees.has(node, "rename_list")
        || SyntaxTrees.text(node, "ref_type").equals("NATURAL");
  }

  private void survey(JsonNode root, List<JsonNode> renames) {
    Set<JsonNode> untouched = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<JsonNode> inExpressions = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (ObjectNode node : SyntaxTrees.all(root)) {
      // ORDER BY 1, GROUP BY ALL and the like compute with select items without naming them.
      boolean byPosition =
          SyntaxTrees.all(node.path("modifiers")).stream()
              .anyMatch(
                  part ->
                      SyntaxTrees.is(part, "ORDER_MODIFIER")
                          && !(SyntaxTrees.all(part, "CONSTANT").isEmpty()
                              && SyntaxTrees.all(part, "STAR").isEmpty()));
      byPosition |=
          SyntaxTrees.text(node, "aggregate_handling").equals("FORCE_AGGREGATES")
              || SyntaxTrees.list(node, "group_expressions").stream()
                  .anyMatch(key -> SyntaxTrees.is(key, "CONSTANT"));
      if (node.has("subquery_type") && !SyntaxTrees.text(node, "subquery_type").equals("EXISTS")) {
        inExpressions.add(node.path("subquery").path("node"));
      }
      if (byPosition || inExpressions.contains(node)) {
        comparesUnnamed |=
            SyntaxTrees.list(node, "select_list").stream()
                .anyMatch(item -> SyntaxTrees.is(item, "STAR"));
      } else {
        untouched.addAll(SyntaxTrees.list(node, "select_list"));
      }
      if (SyntaxTrees.is(node, "CAST")) {
        untouched.add(node.path("child"));
      } else if (SyntaxTrees.text(node, "type").matches("OPERATOR_IS_(NOT_)?NULL")) {
        untouched.addAll(SyntaxTrees.list(node, "children"));
      } else if (SyntaxTrees.is(node, "BASE_TABLE")) {
        tables.add(SyntaxTrees.alias(node));
      }
      named.addAll(SyntaxTrees.texts(node, "using_columns"));
      computed.addAll(SyntaxTrees.texts(node, "using_columns"));
      comparesUnnamed |= isOpaque(node);
      everything |=
          SyntaxTrees.is(node, "STAR")
              || SyntaxTrees.is(node, "POSITIONAL_REFERENCE")
              || SyntaxTrees.is(node, "PIVOT")
              || SyntaxTrees.has(node, "column_name_alias")
              || SyntaxTrees.text(node, "ref_type").equals("NATURAL");
    }
    for (ObjectNode reference : SyntaxTrees.all(root, "COLUMN_REF")) {
      named.addAll(SyntaxTrees.texts(reference, "column_names"));
      everything |= tables.contains(SyntaxTrees.columnName(reference));
      if (untouched.contains(reference)) {
        renames.add(reference);
      } else {
        computed.add(SyntaxTrees.columnName(reference));
      }
    }
  }
}
