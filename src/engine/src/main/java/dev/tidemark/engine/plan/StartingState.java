package dev.tidemark.engine.plan;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The state of one key at the start of a job.
 *
 * @param stored the record as it was read; every write is checked against its version
 * @param base the progress that the job starts from, with every sink listed and any reset applied
 * @param sinks the keys of the sinks that this entity is written to in this job
 */
public record StartingState(EntityState stored, EntityProgress base, List<String> sinks)
    implements Serializable {
  public String key() {
    return stored.key();
  }

  /** The position of each sink group: first the entity's own, then those of sinks ahead of it. */
  public List<Optional<ReadPosition>> positions() {
    return Stream.concat(
            Stream.of(Optional.ofNullable(base.position())),
            sinks.stream().map(sink -> Optional.ofNullable(base.positionOf(sink))))
        .distinct()
        .toList();
  }

  /** The index of a sink's group in {@link #positions}. */
  public int groupOf(String sink) {
    return positions().indexOf(Optional.ofNullable(base.positionOf(sink)));
  }

  /** Whether a sink has published a commit that the other sinks have not. */
  public boolean isAhead(String sink) {
    return groupOf(sink) > 0;
  }

  /** Reads the record's chunks. They may be gone if another run has changed the record. */
  public UnaryOperator<String> chunks(StateStore store) {
    return id -> {
      try {
        return store.chunk(key(), id);
      } catch (TidemarkException e) {
        throw store.read(key()).version() == stored.version() ? e : overtaken(key()).because(e);
      }
    };
  }

  public static TidemarkException overtaken(String key) {
    return new TidemarkException(
        ErrorCode.OVERTAKEN,
        "another run changed the state of " + key + " first, so this one left it alone",
        "run again");
  }

  /** Whether a sink has received nothing since the beginning or the last reset. */
  boolean isFirstLoadOf(String sink) {
    return base.track() == null ? columnsOf(sink).isEmpty() : base.positionOf(sink) == null;
  }

  Map<String, String> columnsOf(String sink) {
    EntityProgress.SinkState state = base.sinks().get(sink);
    return state == null ? Map.of() : state.columns();
  }
}
