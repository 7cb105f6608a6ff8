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
 * One entity's changes, as a pass over the log has spooled them.
 *
 * @param origin of the source, as its description gave it
 * @param starts the positions that its sinks stood at
 * @param failure why the pass ended early for this entity, if it did
 */
public record ChangeBacklog(
    SourceProjection projection,
    String origin,
    ScratchFolder spool,
    List<ReadPosition> starts,
    List<ChangeLogSlice> slices,
    @Nullable Problem failure)
    implements Serializable {
  static ReadPosition lowest(List<ReadPosition> positions) {
    return Collections.min(
        positions, Comparator.comparing(position -> requireNonNull(position.watermark())));
  }

  /**
   * Whether sinks that stand at these positions can go on with it. Another run may have moved them
   * into the middle of a slice.
   */
  boolean serves(List<ReadPosition> groups) {
    return groups.stream()
        .allMatch(
            group ->
                starts.contains(group)
                    || slices.stream().anyMatch(slice -> slice.end().equals(group)));
  }

  /**
   * Up to {@code most} of the slices that some lane lacks. It throws the failure once there are
   * none.
   */
  public ChangeIncrement next(List<ReadPosition> groups, int most) {
    List<ChangeLogSlice> left =
        slices.stream().filter(slice -> groups.stream().anyMatch(slice::isPast)).toList();
    if (left.isEmpty()) {
      if (failure != null) {
        throw new TidemarkException(failure);
      }
      return ChangeIncrement.ofNothing(spool, groups);
    }
    int count = 1;
    while (count < Math.min(most, left.size()) && left.get(count).truncated() == null) {
      count++;
    }
    return new ChangeIncrement(
        spool,
        groups,
        List.copyOf(left.subList(0, count)),
        count == left.size() && failure == null);
  }
}
