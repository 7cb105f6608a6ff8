package dev.tidemark.sql;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds the source columns that a query may read or compute with. In doubt, it includes them. */
final class SqlColumnUse implements Query.ColumnUse {
  private final Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> computed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Set<String>> excludedByStars = new ArrayList<>();
  private boolean readsEverything;
  private boolean comparesUnnamed;

  SqlColumnUse(SqlQuery query) {
    List<SqlNode> renames = new ArrayList<>();
    query.withRefs().forEach(part -> collectUses(part.root(), renames));
    for (boolean grew = true; grew; ) {
      grew = false;
      for (SqlNode item : renames) {
        grew |= computed.contains(item.text("alias")) && computed.add(item.columnName());
      }
    }
    if (query.route() == QueryRoute.PLAIN) {
      for (SqlNode star : query.root().all("STAR")) {
        excludedByStars.add(
            star.texts("exclude_list").stream().map(Identifiers::fold).collect(toSet()));
      }
      readsEverything = false;
    }
  }

  @Override
  public boolean reads(String column) {
    return readsEverything
        || named.contains(column)
        || excludedByStars.stream()
            .anyMatch(excluded -> !excluded.contains(Identifiers.fold(column)));
  }

  @Override
  public boolean computesWith(String column) {
    return comparesUnnamed || computed.contains(column);
  }

  /** Whether a node can compare or compute with columns that it does not name. */
  private static boolean isOpaque(SqlNode node) {
    return node.is("DISTINCT_MODIFIER", "PIVOT", "POSITIONAL_REFERENCE")
        || (node.is("STAR") && node.isTrue("columns"))
        || (node.json().has("setop_type")
            && !(node.text("setop_type").startsWith("UNION") && node.isTrue("setop_all")))
        || node.has("column_name_alias", "aliases", "rename_list")
        || node.text("ref_type").equals("NATURAL");
  }

  private void collectUses(SqlNode root, List<SqlNode> renames) {
    Set<JsonNode> untouched = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<JsonNode> inExpressions = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlNode node : root.all()) {
      // ORDER BY 1, GROUP BY ALL and the like compute with select items without naming them.
      boolean byPosition =
          node.path("modifiers").all("ORDER_MODIFIER").stream()
              .anyMatch(order -> !order.all("CONSTANT", "STAR").isEmpty());
      byPosition |=
          node.text("aggregate_handling").equals("FORCE_AGGREGATES")
              || node.list("group_expressions").stream().anyMatch(key -> key.is("CONSTANT"));
      if (node.json().has("subquery_type") && !node.text("subquery_type").equals("EXISTS")) {
        inExpressions.add(node.path("subquery").path("node").json());
      }
      if (byPosition || inExpressions.contains(node.json())) {
        comparesUnnamed |= node.list("select_list").stream().anyMatch(item -> item.is("STAR"));
      } else {
        node.list("select_list").forEach(item -> untouched.add(item.json()));
      }
      if (node.is("CAST")) {
        untouched.add(node.path("child").json());
      } else if (node.text("type").matches("OPERATOR_IS_(NOT_)?NULL")) {
        node.list("children").forEach(child -> untouched.add(child.json()));
      } else if (node.is("BASE_TABLE")) {
        tables.add(node.alias());
      }
      named.addAll(node.texts("using_columns"));
      computed.addAll(node.texts("using_columns"));
      comparesUnnamed |= isOpaque(node);
      readsEverything |=
          node.is("STAR", "POSITIONAL_REFERENCE", "PIVOT")
              || node.has("column_name_alias")
              || node.text("ref_type").equals("NATURAL");
    }
    for (SqlNode reference : root.all("COLUMN_REF")) {
      named.addAll(reference.texts("column_names"));
      readsEverything |= tables.contains(reference.columnName());
      if (untouched.contains(reference.json())) {
        renames.add(reference);
      } else {
        computed.add(reference.columnName());
      }
    }
  }
}
