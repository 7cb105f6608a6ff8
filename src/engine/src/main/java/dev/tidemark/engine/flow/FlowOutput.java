package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import java.io.Serializable;
import java.util.List;

/** A sink, and the query that produces its rows. */
public record FlowOutput(Query query, WriteSpec write) implements Serializable {
  /** The fix to suggest for a table that appends increments. Such a sink sets duplicates. */
  public static final String MERGE_INSTEAD = "use strategy: 'merge' and remove 'duplicates'";

  public String key() {
    return write.key().toString();
  }

  public String pipeline() {
    return query.name();
  }

  /** Whether the query can run on each split separately. */
  public boolean isRowWise() {
    return query.route() != QueryRoute.WHOLE;
  }

  public boolean reads(EntityKey entity) {
    return query.sources().contains(entity);
  }

  /** Whether the query, or a query that it refers to, has checks that run on each slice. */
  public boolean isChecked() {
    return query.withRefs().stream().anyMatch(Query::checksSlices);
  }

  /**
   * Whether the rows come from one of these pipelines, perhaps through a ref. No name means all.
   */
  public boolean isOfAny(List<String> pipelines) {
    return pipelines.isEmpty()
        || query.withRefs().stream().map(Query::name).anyMatch(pipelines::contains);
  }

  public boolean has(Capability capability) {
    return write.connection().has(capability);
  }

  /** A sink that appends the rows of a change log is a <em>change feed</em>. */
  public boolean appends() {
    return write.strategy() == WriteStrategy.APPEND;
  }

  /** Whether rows that are delivered again after a reset end up in the target twice. */
  public boolean duplicatesOnReset() {
    return appends() && !write.options().get(WriteSpec.TRUNCATE);
  }

  /** The command that loads this sink again from the start, without unrelated pipelines. */
  public String refreshCommand() {
    return query.refreshCommand();
  }

  public Problem deliveredAgain(String rows) {
    return problem(
        ErrorCode.DELIVERED_AGAIN,
        key() + " appends, so it gets " + rows + " a second time",
        "remove the rows that it has, or read it in a way that allows for duplicates");
  }

  /** A warning that points to where the sink is declared. */
  public Problem problem(ErrorCode code, String what, String fix) {
    return new Problem(code, what, write.place(), fix);
  }

  public TidemarkException error(ErrorCode code, String what, String fix) {
    return new TidemarkException(problem(code, what, fix));
  }
}
