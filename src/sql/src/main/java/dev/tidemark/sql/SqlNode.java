package dev.tidemark.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A node of a DuckDB syntax tree, in the JSON form that {@code json_serialize_sql} returns. */
record SqlNode(JsonNode json) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static SqlNode parse(String tree) throws JsonProcessingException {
    return new SqlNode(JSON.readTree(tree));
  }

  /** The child in a field. A field that is absent gives a node with no content, and never null. */
  SqlNode path(String field) {
    return new SqlNode(json.path(field));
  }

  SqlNode item(String field, int index) {
    return new SqlNode(json.path(field).path(index));
  }

  List<SqlNode> list(String field) {
    return StreamSupport.stream(json.path(field).spliterator(), false).map(SqlNode::new).toList();
  }

  String text(String field) {
    return json.path(field).asText("");
  }

  List<String> texts(String field) {
    return list(field).stream().map(item -> item.json.asText()).toList();
  }

  boolean isTrue(String field) {
    return json.path(field).asBoolean();
  }

  /** Whether any of these fields holds a list or an object that is not empty. */
  boolean has(String... fields) {
    return Stream.of(fields).anyMatch(field -> !json.path(field).isEmpty());
  }

  /** Whether this node is of one of these kinds: the class of an expression, or else its type. */
  boolean is(String... kinds) {
    return Arrays.asList(kinds).contains(text(json.has("class") ? "class" : "type"));
  }

  /** This node and every object below it, parents first. */
  List<SqlNode> all() {
    List<SqlNode> found = new ArrayList<>();
    collect(json, found);
    return found;
  }

  List<SqlNode> all(String... kinds) {
    return all().stream().filter(node -> node.is(kinds)).toList();
  }

  private static void collect(JsonNode node, List<SqlNode> found) {
    if (node.isObject()) {
      found.add(new SqlNode(node));
    }
    node.forEach(child -> collect(child, found));
  }

  /** The last part of a column reference, such as {@code id} in {@code o.id}. */
  String columnName() {
    List<String> names = texts("column_names");
    return names.get(names.size() - 1);
  }

  /** The table that a column reference names, or the empty string. */
  String qualifier() {
    List<String> names = texts("column_names");
    return names.size() < 2 ? "" : names.get(names.size() - 2);
  }

  /** The name by which a query refers to this table. */
  String alias() {
    return text("alias").isEmpty() ? text("table_name") : text("alias");
  }

  /** The name of the source or pipeline that this table stands for, or the empty string. */
  String relation() {
    boolean isOurs = is("BASE_TABLE") && text("schema_name").equals(PipelineSpec.SCHEMA);
    return isOurs ? text("table_name") : "";
  }

  /** The tables of this FROM clause, including those inside its joins. */
  Stream<SqlNode> tables() {
    return is("JOIN")
        ? Stream.concat(path("left").tables(), path("right").tables())
        : Stream.of(this);
  }

  /** The tables of this FROM clause that an outer join may fill with NULL. */
  Stream<SqlNode> optionalTables() {
    if (!is("JOIN")) {
      return Stream.empty();
    }
    String type = text("ref_type").equals("POSITIONAL") ? "FULL" : text("join_type");
    return Stream.concat(
        type.matches("RIGHT|FULL|OUTER") ? path("left").tables() : path("left").optionalTables(),
        type.matches("LEFT|FULL|OUTER") ? path("right").tables() : path("right").optionalTables());
  }

  /**
   * The query behind this table, if it is a subquery or a common table expression of {@code root}.
   */
  Optional<SqlNode> innerQuery(SqlNode root) {
    if (is("SUBQUERY")) {
      return Optional.of(path("subquery").path("node"));
    }
    if (!is("BASE_TABLE") || !text("schema_name").isEmpty()) {
      return Optional.empty();
    }
    List<SqlNode> named =
        root.all().stream()
            .flatMap(node -> node.path("cte_map").list("map").stream())
            .filter(entry -> entry.text("key").equalsIgnoreCase(text("table_name")))
            .toList();
    // Resolving duplicate names or renamed columns would need SQL's scope rules.
    return named.size() == 1 && !named.get(0).path("value").has("aliases")
        ? Optional.of(named.get(0).path("value").path("query").path("node"))
        : Optional.empty();
  }

  /** Whether this is a {@code *}, with any modifiers, and not a {@code COLUMNS(...)} expression. */
  boolean isStar() {
    return is("STAR") && !isTrue("columns");
  }

  /** Whether this is a {@code *} whose only modifier, if it has any, is EXCLUDE. */
  boolean isSimpleStar() {
    return isStar()
        && !has("replace_list", "rename_list", "qualified_exclude_list", "expr")
        && text("alias").isEmpty();
  }

  /** Whether this column reference is really a function without brackets, such as current_date. */
  boolean isSessionFunction() {
    String names =
        "(?i)current_(date|time|timestamp|user|role|catalog|schema)|localtime(stamp)?|session_user";
    return texts("column_names").size() == 1 && columnName().matches(names);
  }

  /** This node as a JSON object, through which the tree can be changed. */
  ObjectNode edit() {
    return (ObjectNode) json;
  }

  /** Appends a node to the list in a field. */
  void add(String field, SqlNode item) {
    edit().withArrayProperty(field).add(item.json);
  }
}
