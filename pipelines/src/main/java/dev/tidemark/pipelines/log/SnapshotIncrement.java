package dev.tidemark.pipelines.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.log.LogCheckpoint;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.slice.SplitCursorStats;
import dev.tidemark.state.ReadPosition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A read of the whole table, after which the log is read from a mark that was made before it.
 *
 * @param start that mark; null in a plan that is only shown
 * @param others the positions of the sinks that have had a snapshot already, which are the lanes
 *     after the first
 */
public record SnapshotIncrement(
    CursorType type, @Nullable ReadPosition start, List<ReadPosition> others)
    implements LogIncrement {
  /** The position of a mark, whose times come after any that were given out before. */
  public static ReadPosition at(LogCheckpoint mark, @Nullable ReadPosition before) {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, mark.time());
    if (before != null && before.log() != null) {
      micros = Math.max(micros, before.log().micros() + 1);
    }
    return ReadPosition.ofLog(mark.position(), new ReadPosition.Log(micros, micros, mark.memory()));
  }

  @Override
  public long micros() {
    return start == null ? 0 : requireNonNull(start.log()).micros();
  }

  @Override
  public boolean sweeps(int lane) {
    return lane == 0;
  }

  @Override
  public int laneCount() {
    return 1 + others.size();
  }

  @Override
  public int sliceCount() {
    return 1;
  }

  @Override
  public boolean caughtUp() {
    return others.isEmpty();
  }

  @Override
  public String describe(int slice) {
    return "a snapshot";
  }

  @Override
  public RowFilter sieve(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        IntStream.range(0, laneCount()).mapToObj(lane -> lane == 0 ? batch : none).toList();
  }

  @Override
  public ReadPosition advance(
      int lane,
      List<List<SplitCursorStats>> sightings,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    return lane == 0 ? requireNonNull(start) : others.get(lane - 1);
  }
}
