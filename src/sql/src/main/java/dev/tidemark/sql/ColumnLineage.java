package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Follows an output column back to a source, as long as the SQL only passes it on. */
final class ColumnLineage {
  private static final int MAX_NESTING = 64;

  private final SqlQuery query;
  private final JsonNode root;
  private final Map<EntityKey, Schema> sources;

  /** By name. All the lineages of a query share it. */
  private final Map<String, ColumnLineage> ofRefs;

  /** A ref or a CTE can be reached in exponentially many ways, so each answer is kept. */
  private final IdentityHashMap<JsonNode, Map<String, Optional<ColumnOrigin>>> known =
      new IdentityHashMap<>();

  ColumnLineage(SqlQuery query, Map<EntityKey, Schema> sources) {
    this(query, sources, new HashMap<>());
  }

  private ColumnLineage(
      SqlQuery query, Map<EntityKey, Schema> sources, Map<String, ColumnLineage> ofRefs) {
    this.query = query;
    this.sources = sources;
    this.ofRefs = ofRefs;
    root = query.root();
  }

  Optional<ColumnOrigin> ofOutput(String name) {
    return ofOutput(root, name, 0);
  }

  /** The origin of a column that the outermost SELECT can see. */
  Optional<ColumnOrigin> ofInput(String name) {
    return ofInput(root.path("from_table"), "", name, 0);
  }

  private Optional<ColumnOrigin> ofOutput(JsonNode select, String name, int depth) {
    Map<String, Optional<ColumnOrigin>> answers =
        known.computeIfAbsent(select, node -> new HashMap<>());
    if (!answers.containsKey(name)) {
      answers.put(name, trace(select, name, depth));
    }
    return requireNonNull(answers.get(name));
  }

  private Optional<ColumnOrigin> trace(JsonNode select, String name, int depth) {
    if (!SyntaxTrees.is(select, "SELECT_NODE") || depth > MAX_NESTING) {
      return Optional.empty();
    }
    JsonNode from = select.path("from_table");
    List<JsonNode> items = SyntaxTrees.list(select, "select_list");
    for (JsonNode item : items) {
      boolean bare = SyntaxTrees.is(item, "COLUMN_REF");
      String alias = SyntaxTrees.text(item, "alias");
      if ((alias.isEmpty() && bare ? SyntaxTrees.columnName(item) : alias).equalsIgnoreCase(name)) {
        return bare
            ? ofInput(from, SyntaxTrees.qualifier(item), SyntaxTrees.columnName(item), depth)
            : Optional.empty();
      }
    }
    return items.stream()
        .filter(star -> passes(star, name))
        .flatMap(
            star -> ofInput(from, SyntaxTrees.text(star, "relation_name"), name, depth).stream())
        .findFirst();
  }

  private static boolean passes(JsonNode star, String name) {
    Stream<String> changed =
        Stream.concat(
            SyntaxTrees.texts(star, "exclude_list").stream(),
            SyntaxTrees.list(star, "replace_list").stream()
                .map(entry -> SyntaxTrees.text(entry, "key")));
    return SyntaxTrees.is(star, "STAR")
        && !star.path("columns").asBoolean()
        && !SyntaxTrees.has(star, "rename_list")
        && !SyntaxTrees.has(star, "qualified_exclude_list")
        && changed.noneMatch(name::equalsIgnoreCase);
  }

  private Optional<ColumnOrigin> ofInput(JsonNode from, String qualifier, String name, int depth) {
    return SyntaxTrees.tables(from).stream()
        .filter(
            table ->
                !SyntaxTrees.has(table, "column_name_alias")
                    && (qualifier.isEmpty()
                        || SyntaxTrees.alias(table).equalsIgnoreCase(qualifier)))
        .flatMap(table -> inTable(table, name, depth).stream())
        .findFirst();
  }

  private Optional<ColumnOrigin> inTable(JsonNode table, String name, int depth) {
    String relation = SyntaxTrees.relation(table);
    for (Map.Entry<EntityKey, Schema> source : sources.entrySet()) {
      if (source.getKey().relation().equals(relation)) {
        return source
            .getValue()
            .find(name)
            .map(column -> new ColumnOrigin(source.getKey(), column.name()));
      }
    }
    for (SqlQuery ref : query.refs()) {
      if (ref.name().equals(relation)) {
        return ofRefs
            .computeIfAbsent(relation, absent -> new ColumnLineage(ref, sources, ofRefs))
            .ofOutput(name);
      }
    }
    Optional<JsonNode> inner =
        SyntaxTrees.is(table, "SUBQUERY")
            ? Optional.of(table.path("subquery").path("node"))
            : SyntaxTrees.cte(root, table);
    return inner.flatMap(select -> ofOutput(select, name, depth + 1));
  }
}
