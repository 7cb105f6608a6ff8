package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Traces an output column back to its source column, if the SQL passes it through unchanged. */
final class ColumnLineage {
  private static final int MAX_NESTING = 64;

  private final SqlQuery query;
  private final SqlNode root;
  private final Map<EntityKey, Schema> sources;

  /** The lineage of each ref, by name. All the lineages of a query share this map. */
  private final Map<String, ColumnLineage> ofRefs;

  /** A ref or a CTE can be reached in exponentially many ways, so results are cached. */
  private final IdentityHashMap<JsonNode, Map<String, Optional<ColumnOrigin>>> cache =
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

  private Optional<ColumnOrigin> ofOutput(SqlNode select, String name, int depth) {
    Map<String, Optional<ColumnOrigin>> answers =
        cache.computeIfAbsent(select.json(), node -> new HashMap<>());
    if (!answers.containsKey(name)) {
      answers.put(name, trace(select, name, depth));
    }
    return requireNonNull(answers.get(name));
  }

  private Optional<ColumnOrigin> trace(SqlNode select, String name, int depth) {
    if (!select.is("SELECT_NODE") || depth > MAX_NESTING) {
      return Optional.empty();
    }
    SqlNode from = select.path("from_table");
    List<SqlNode> items = select.list("select_list");
    for (SqlNode item : items) {
      boolean bare = item.is("COLUMN_REF");
      String alias = item.text("alias");
      if ((alias.isEmpty() && bare ? item.columnName() : alias).equalsIgnoreCase(name)) {
        return bare ? ofInput(from, item.qualifier(), item.columnName(), depth) : Optional.empty();
      }
    }
    return items.stream()
        .filter(star -> passesThrough(star, name))
        .flatMap(star -> ofInput(from, star.text("relation_name"), name, depth).stream())
        .findFirst();
  }

  private static boolean passesThrough(SqlNode star, String name) {
    return star.isStar()
        && !star.has("rename_list", "qualified_exclude_list")
        && star.texts("exclude_list").stream().noneMatch(name::equalsIgnoreCase)
        && star.list("replace_list").stream()
            .noneMatch(it -> it.text("key").equalsIgnoreCase(name));
  }

  private Optional<ColumnOrigin> ofInput(SqlNode from, String qualifier, String name, int depth) {
    return from.tables()
        .filter(table -> !table.has("column_name_alias"))
        .filter(table -> qualifier.isEmpty() || table.alias().equalsIgnoreCase(qualifier))
        .flatMap(table -> inTable(table, name, depth).stream())
        .findFirst();
  }

  private Optional<ColumnOrigin> inTable(SqlNode table, String name, int depth) {
    String relation = table.relation();
    for (Map.Entry<EntityKey, Schema> source : sources.entrySet()) {
      if (source.getKey().relation().equals(relation)) {
        Optional<Column> column = source.getValue().find(name);
        return column.map(found -> new ColumnOrigin(source.getKey(), found.name()));
      }
    }
    for (SqlQuery ref : query.refs()) {
      if (ref.name().equals(relation)) {
        return ofRefs
            .computeIfAbsent(relation, absent -> new ColumnLineage(ref, sources, ofRefs))
            .ofOutput(name);
      }
    }
    return table.innerQuery(root).flatMap(select -> ofOutput(select, name, depth + 1));
  }
}
