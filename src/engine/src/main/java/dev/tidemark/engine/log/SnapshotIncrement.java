package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A read of the whole table. The log is later read from a checkpoint taken before this read.
 *
 * @param start that checkpoint; null in a plan that is only displayed
 * @param others the positions of the sink groups that already have a snapshot. Group 0 takes this
 *     snapshot, and these groups follow it.
 */
public record SnapshotIncrement(
    CursorType type, @Nullable ReadPosition start, List<ReadPosition> others)
    implements LogIncrement {
  /** Returns a checkpoint's position. Its time is later than that of any delivered change. */
  public static ReadPosition at(LogCheckpoint checkpoint, @Nullable ReadPosition before) {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, checkpoint.time());
    if (before != null && before.log() != null) {
      micros = Math.max(micros, before.log().micros() + 1);
    }
    return ReadPosition.ofLog(
        checkpoint.position(), new ReadPosition.Log(micros, micros, checkpoint.context()));
  }

  @Override
  public long micros() {
    return start == null ? 0 : requireNonNull(start.log()).micros();
  }

  @Override
  public boolean sweeps(int group) {
    return group == 0;
  }

  @Override
  public int groupCount() {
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
  public RowFilter rowFilter(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        IntStream.range(0, groupCount()).mapToObj(group -> group == 0 ? batch : none).toList();
  }

  @Override
  public ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    return group == 0 ? requireNonNull(start) : others.get(group - 1);
  }
}
