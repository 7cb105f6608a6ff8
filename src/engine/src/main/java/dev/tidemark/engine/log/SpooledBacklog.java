package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entity's changes, after they were read from the log and written to spool files.
 *
 * @param origin identifies the source, as in its description
 * @param starts the positions of the entity's sinks when the log was read
 * @param failure why reading the log ended early for this entity, if it did
 * @param snapshotBefore a snapshot from just before the log was read, if a full read needs one
 */
public record SpooledBacklog(
    SourceProjection projection,
    String origin,
    ScratchFolder spool,
    List<ReadPosition> starts,
    List<ChangeLogSlice> slices,
    @Nullable Problem failure,
    @Nullable String snapshotBefore)
    implements Serializable {
  SpooledBacklog after(@Nullable String snapshot) {
    return new SpooledBacklog(projection, origin, spool, starts, slices, failure, snapshot);
  }

  static ReadPosition lowest(List<ReadPosition> positions) {
    return Collections.min(positions, Comparator.comparing(p -> requireNonNull(p.watermark())));
  }

  /**
   * Whether sinks at these positions can continue with this backlog. They cannot if another run has
   * moved them into the middle of a slice.
   */
  boolean canContinueFrom(List<ReadPosition> groups) {
    return groups.stream()
        .allMatch(
            group ->
                starts.contains(group)
                    || slices.stream().anyMatch(slice -> slice.end().equals(group)));
  }

  /**
   * Returns up to {@code maxSlices} slices that a sink group still needs. If no such slice is left,
   * throws the backlog's failure, if there is one.
   */
  public ChangeIncrement next(List<ReadPosition> groups, int maxSlices) {
    List<ChangeLogSlice> remaining =
        slices.stream().filter(slice -> groups.stream().anyMatch(slice::isPast)).toList();
    if (remaining.isEmpty()) {
      if (failure != null) {
        throw new TidemarkException(failure);
      }
      return ChangeIncrement.ofNothing(spool, groups);
    }
    int count = 1;
    while (count < Math.min(maxSlices, remaining.size())
        && remaining.get(count).truncated() == null) {
      count++;
    }
    boolean caughtUp = count == remaining.size() && failure == null;
    return new ChangeIncrement(spool, groups, List.copyOf(remaining.subList(0, count)), caughtUp);
  }
}
