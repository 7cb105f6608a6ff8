package dev.tidemark.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Reading DuckDB's syntax trees, as {@code json_serialize_sql} gives them. */
final class SyntaxTrees {
  private SyntaxTrees() {}

  /** Every object in a tree, parents first. */
  static List<ObjectNode> all(JsonNode tree) {
    List<ObjectNode> found = new ArrayList<>();
    collect(tree, found);
    return found;
  }

  private static void collect(JsonNode node, List<ObjectNode> found) {
    if (node instanceof ObjectNode object) {
      found.add(object);
    }
    node.forEach(child -> collect(child, found));
  }

  static List<ObjectNode> all(JsonNode tree, String kind) {
    return all(tree).stream().filter(node -> is(node, kind)).toList();
  }

  /** Whether a node is of this class, if it is an expression, or else of this type. */
  static boolean is(JsonNode node, String kind) {
    return (node.has("class") ? node.path("class") : node.path("type")).asText().equals(kind);
  }

  static String text(JsonNode node, String field) {
    return node.path(field).asText("");
  }

  static List<JsonNode> list(JsonNode node, String field) {
    return StreamSupport.stream(node.path(field).spliterator(), false).toList();
  }

  static List<String> texts(JsonNode node, String field) {
    return list(node, field).stream().map(JsonNode::asText).toList();
  }

  static boolean has(JsonNode node, String field) {
    return !node.path(field).isEmpty();
  }

  /** The column that a reference ends in. */
  static String columnName(JsonNode reference) {
    List<String> names = texts(reference, "column_names");
    return names.get(names.size() - 1);
  }

  /** The table that a column reference names, or the empty string. */
  static String qualifier(JsonNode reference) {
    List<String> names = texts(reference, "column_names");
    return names.size() < 2 ? "" : names.get(names.size() - 2);
  }

  /** What a table is called in its query. */
  static String alias(JsonNode table) {
    return text(table, "alias").isEmpty() ? text(table, "table_name") : text(table, "alias");
  }

  /** The name of the source or pipeline that a table stands for, or the empty string. */
  static String relation(JsonNode table) {
    return is(table, "BASE_TABLE") && text(table, "schema_name").equals(PipelineSpec.SCHEMA)
        ? text(table, "table_name")
        : "";
  }

  /** The tables of a FROM clause, with its joins taken apart. */
  static List<JsonNode> tables(JsonNode from) {
    return is(from, "JOIN")
        ? Stream.of("left", "right").flatMap(side -> tables(from.path(side)).stream()).toList()
        : List.of(from);
  }

  /** The tables of a FROM clause that an outer join may fill with NULL. */
  static List<JsonNode> optionalTables(JsonNode from) {
    if (!is(from, "JOIN")) {
      return List.of();
    }
    String type = text(from, "ref_type").equals("POSITIONAL") ? "FULL" : text(from, "join_type");
    return Stream.concat(
            (type.matches("RIGHT|FULL|OUTER")
                    ? tables(from.path("left"))
                    : optionalTables(from.path("left")))
                .stream(),
            (type.matches("LEFT|FULL|OUTER")
                    ? tables(from.path("right"))
                    : optionalTables(from.path("right")))
                .stream())
        .toList();
  }

  /** The query of the common table expression that a table names, anywhere in the statement. */
  static Optional<JsonNode> cte(JsonNode root, JsonNode table) {
    if (!is(table, "BASE_TABLE") || !text(table, "schema_name").isEmpty()) {
      return Optional.empty();
    }
    List<JsonNode> named =
        all(root).stream()
            .flatMap(node -> list(node.path("cte_map"), "map").stream())
            .filter(entry -> text(entry, "key").equalsIgnoreCase(text(table, "table_name")))
            .toList();
    // Two of one name, or renamed columns, would need real scoping to follow.
    return named.size() == 1 && !has(named.get(0).path("value"), "aliases")
        ? Optional.of(named.get(0).path("value").path("query").path("node"))
        : Optional.empty();
  }

  /** Whether a star does no more than leave columns out. */
  static boolean isSimpleStar(JsonNode item) {
    return is(item, "STAR")
        && !item.path("columns").asBoolean()
        && Stream.of("replace_list", "rename_list", "qualified_exclude_list", "expr")
            .noneMatch(field -> has(item, field))
        && text(item, "alias").isEmpty();
  }

  /** Whether a bare word is one of SQL's functions without brackets, which parse as columns. */
  static boolean isClock(JsonNode reference) {
    return texts(reference, "column_names").size() == 1
        && columnName(reference)
            .matches(
                "(?i)current_(date|time|timestamp|user|role|catalog|schema)|localtime(stamp)?|session_user");
  }
}
