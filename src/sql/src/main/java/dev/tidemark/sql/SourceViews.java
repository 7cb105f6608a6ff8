package dev.tidemark.sql;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** Creates the DuckDB views through which a query reads its sources and refs. */
final class SourceViews {
  /** The most scans that the view of a ref may expand to. */
  private static final int MAX_SCANS = 32;

  private SourceViews() {}

  static void createSources(
      DuckDbSession duck,
      Map<EntityKey, Schema> inputs,
      BiFunction<EntityKey, Schema, String> select)
      throws SQLException {
    duck.execute("CREATE SCHEMA " + PipelineSpec.SCHEMA);
    for (Map.Entry<EntityKey, Schema> input : inputs.entrySet()) {
      create(duck, input.getKey().relation(), select.apply(input.getKey(), input.getValue()));
    }
  }

  static void createAll(
      DuckDbSession duck, BoundSqlQuery bound, BiFunction<EntityKey, Schema, String> select)
      throws SQLException {
    createSources(duck, bound.inputs(), select);
    Set<String> stored = refsToStore(bound.query());
    for (SqlQuery ref : bound.query().refs()) {
      if (stored.contains(ref.name())) {
        store(duck, ref.name(), ref.sql());
      } else {
        create(duck, ref.name(), ref.sql());
      }
    }
  }

  /**
   * The refs that are computed once, into a table. DuckDB expands a view wherever it is used, so 16
   * pipelines that each use the last one twice would otherwise make a plan of 65,536 scans.
   */
  static Set<String> refsToStore(SqlQuery query) {
    Map<String, Integer> scans = new HashMap<>();
    Set<String> stored = new HashSet<>();
    for (SqlQuery ref : query.refs()) {
      int count =
          ref.root().all().stream()
              .map(SqlNode::relation)
              .filter(name -> !name.isEmpty())
              .mapToInt(name -> scans.getOrDefault(name, 1))
              .sum();
      if (count > MAX_SCANS) {
        stored.add(ref.name());
      }
      scans.put(ref.name(), count > MAX_SCANS ? 1 : Math.max(1, count));
    }
    return stored;
  }

  static void store(DuckDbSession duck, String name, String select) throws SQLException {
    duck.execute("CREATE TABLE " + PipelineSpec.relation(name) + " AS " + select);
  }

  static void create(DuckDbSession duck, String name, String select) throws SQLException {
    duck.execute("CREATE VIEW " + PipelineSpec.relation(name) + " AS " + select);
  }
}
