package dev.tidemark.engine.query;

import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the engine needs to know of a pipeline's query before it has seen the sources. The SQL
 * module implements this, so the engine itself has no SQL parser and no database.
 */
public interface Query extends Serializable {
  /** Which source columns a query uses. When that is not certain, the answer is yes. */
  interface ColumnUse {
    boolean reads(String column);

    /** Whether the query does more with a column than pass it on, cast it or test it for NULL. */
    boolean computesWith(String column);
  }

  /** The name of its pipeline. */
  String name();

  String file();

  QueryRoute route();

  /** The entities that it reads, also through {@code ref()}. */
  List<EntityKey> sources();

  /** The queries that it refers to, each after those that it needs, and then this query. */
  List<? extends Query> withRefs();

  List<DataCheck> checks();

  ColumnUse columnUse();

  /** {@code sourceQueries} has the {@code query} setting of each read that has one. */
  QueryDigest digest(List<String> sourceQueries, RunIdentity run);

  /**
   * Works out the query's output columns.
   *
   * @param inputs the columns that are read from each source
   * @param available all the columns that each source has
   * @param order a source column to add as {@link SinkLoad#ORDER_COLUMN} if the query leaves it out
   * @param alwaysAddOrder whether to add that column even if the query passes it through
   */
  BoundQuery bind(
      Map<EntityKey, Schema> inputs,
      Map<EntityKey, Schema> available,
      @Nullable ColumnOrigin order,
      boolean alwaysAddOrder);

  /** Whether its rows are checked before they are published. */
  default boolean checksSlices() {
    return checks().stream().anyMatch(DataCheck::appliesToSlice);
  }

  /**
   * Call this before refusing a query because it is not row-wise. A mistyped function makes a query
   * seem so, and is then the real cause.
   */
  default void requireKnownFunctions() {}
}
