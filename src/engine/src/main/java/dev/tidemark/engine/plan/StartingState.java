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
 * Where one key of state stands for a job.
 *
 * @param stored the record as it was read, whose version every write is checked against
 * @param base what the job starts from: with every sink listed, and after any reset
 * @param sinks the keys of the sinks that it feeds in this job
 */
public record StartingState(EntityState stored, EntityProgress base, List<String> sinks)
    implements Serializable {
  public String key() {
    return stored.key();
  }

  /** Its own position, then each other one that a sink stands at. */
  public List<Optional<ReadPosition>> positions() {
    return Stream.concat(
            Stream.of(Optional.ofNullable(base.position())),
            sinks.stream().map(sink -> Optional.ofNullable(base.positionOf(sink))))
        .distinct()
        .toList();
  }

  /** The place of a sink's position among {@link #positions}. */
  public int groupOf(String sink) {
    return positions().indexOf(Optional.ofNullable(base.positionOf(sink)));
  }

  /** Reads the chunks that the record names. They may be gone if another run has moved it on. */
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

  /** Whether a sink has been given nothing since the start or the last reset. */
  boolean isFirstLoadOf(String sink) {
    return base.track() == null ? columnsOf(sink).isEmpty() : base.positionOf(sink) == null;
  }

  Map<String, String> columnsOf(String sink) {
    EntityProgress.SinkState state = base.sinks().get(sink);
    return state == null ? Map.of() : state.columns();
  }
}
