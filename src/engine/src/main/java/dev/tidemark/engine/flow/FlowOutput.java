package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.Query;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import java.io.Serializable;

/** A sink, and the query that feeds it. */
public record FlowOutput(Query query, WriteSpec write) implements Serializable {
  /** The advice for a table that appends increments, which always has {@code duplicates} set. */
  public static final String MERGE_INSTEAD = "use strategy: 'merge' and remove 'duplicates'";

  public String key() {
    return write.key().toString();
  }

  public boolean reads(EntityKey entity) {
    return query.sources().contains(entity);
  }

  /** Whether its query, or one that it refers to, has checks on a slice. */
  public boolean isChecked() {
    return query.withRefs().stream().anyMatch(Query::checksSlices);
  }

  /** Whether its connector has a capability. */
  public boolean has(Capability capability) {
    return write.connection().has(capability);
  }

  /** Whether rows that are delivered again after a reset end up in the target twice. */
  public boolean duplicatesOnReset() {
    return write.strategy() == WriteStrategy.APPEND && !write.options().get(WriteSpec.TRUNCATE);
  }

  /** The command that loads its rows again from the start, and leaves unrelated pipelines alone. */
  public String refreshCommand() {
    return Problem.command("run", "--full-refresh", query.name());
  }

  public Problem deliveredAgain(String rows) {
    return new Problem(
        ErrorCode.DELIVERED_AGAIN,
        key() + " appends, so it gets " + rows + " a second time",
        write.place(),
        "remove the rows that it has, or read it in a way that allows for duplicates");
  }
}
