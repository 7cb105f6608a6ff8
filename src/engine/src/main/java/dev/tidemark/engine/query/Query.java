package dev.tidemark.engine.query;

import dev.tidemark.spi.problem.Problem;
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
  /** Says how a query uses source columns. When that is not certain, each method returns true. */
  interface ColumnUse {
    boolean reads(String column);

    /** Whether the query does more with a column than pass it on, cast it or test it for NULL. */
    boolean computesWith(String column);
  }

  /** The name of the query's pipeline. */
  String name();

  String file();

  QueryRoute route();

  /** The entities that the query reads, directly or through {@code ref()}. */
  List<EntityKey> sources();

  /** The queries that this query refers to, in dependency order, and then this query. */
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

  /** Whether the query's rows are checked before they are published. */
  default boolean checksSlices() {
    return checks().stream().anyMatch(DataCheck::appliesToSlice);
  }

  /**
   * Call this before refusing a query that is not row-wise. A misspelled function name makes a
   * query look that way, and is then the real cause.
   */
  default void requireKnownFunctions() {}

  /** The command that loads this query's sinks again from the start, without other pipelines. */
  default String refreshCommand() {
    return Problem.command("run", "--full-refresh", name());
  }
}
