package dev.tidemark.pipelines.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.job.Scratch;
import dev.tidemark.pipelines.plan.Layout;
import dev.tidemark.state.Position;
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
public record Backlog(
    Layout layout,
    String origin,
    Scratch spool,
    List<Position> starts,
    List<Stretch> slices,
    @Nullable Problem failure)
    implements Serializable {
  static Position lowest(List<Position> positions) {
    return Collections.min(
        positions, Comparator.comparing(position -> requireNonNull(position.watermark())));
  }

  /**
   * Whether sinks that stand at these positions can go on with it. Another run may have moved them
   * into the middle of a slice.
   */
  boolean serves(List<Position> lanes) {
    return lanes.stream()
        .allMatch(
            lane ->
                starts.contains(lane)
                    || slices.stream().anyMatch(slice -> slice.end().equals(lane)));
  }

  /**
   * Up to {@code most} of the slices that some lane lacks. It throws the failure once there are
   * none.
   */
  public Replay next(List<Position> lanes, int most) {
    List<Stretch> left =
        slices.stream().filter(slice -> lanes.stream().anyMatch(slice::isPast)).toList();
    if (left.isEmpty()) {
      if (failure != null) {
        throw new TidemarkException(failure);
      }
      return Replay.ofNothing(spool, lanes);
    }
    int count = 1;
    while (count < Math.min(most, left.size()) && left.get(count).truncated() == null) {
      count++;
    }
    return new Replay(
        spool, lanes, List.copyOf(left.subList(0, count)), count == left.size() && failure == null);
  }
}
