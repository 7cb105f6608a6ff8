package dev.tidemark.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.log.ChangeEvent;
import dev.tidemark.engine.log.ChangeEvent.Operation;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.LogIncrement;
import dev.tidemark.engine.log.SnapshotIncrement;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds a change feed's own columns to the rows of one job.
 *
 * @param start the position of the snapshot that the job reads, or the one after which its changes
 *     come
 * @param snapshotMicros the time of the snapshot; null if the job reads changes
 * @param restarts whether the feed has earlier rows, which a truncate before the snapshot cancels
 */
public record ChangeFeed(
    @Nullable CursorValue start, @Nullable Long snapshotMicros, boolean restarts)
    implements Serializable {
  private static final Schema COLUMNS =
      Schema.of(
          Column.of("_op", DataType.TEXT),
          Column.of("_position", DataType.TEXT),
          Column.of("_committed_at", DataType.of(TypeKind.TIMESTAMPTZ)));

  static ChangeFeed of(LogIncrement log, int group, boolean hasRows) {
    if (log instanceof ChangeIncrement changes) {
      return new ChangeFeed(changes.groups().get(group).watermark(), null, false);
    }
    ReadPosition start = ((SnapshotIncrement) log).start();
    return new ChangeFeed(start == null ? null : start.watermark(), log.micros(), hasRows);
  }

  /** Returns the staged columns of a feed, which end with its own. */
  static Schema withColumns(Schema staged, FlowOutput output) {
    for (String name : COLUMNS.names()) {
      if (staged.find(name).isPresent()) {
        throw output.error(
            ErrorCode.BAD_NAMES,
            "the change feed "
                + output.key()
                + " adds "
                + Problem.quote(name)
                + ", but the query has a column of that name",
            "rename that one with AS, or leave it out with EXCLUDE");
      }
    }
    return staged.plus(COLUMNS);
  }

  static boolean isColumn(Column column) {
    return COLUMNS.columns().contains(column);
  }

  /** Returns the feed's own columns for a batch of a query's output. */
  List<Vector> columnsFor(Batch output) {
    Batch own = new Batch(COLUMNS);
    CursorValue position = requireNonNull(start);
    if (snapshotMicros != null) {
      long micros = snapshotMicros;
      ChangeEvent event = ChangeEvent.of(Operation.SNAPSHOT, position, 1);
      IntStream.range(0, output.rows()).forEach(row -> add(own, event, micros));
      return vectorsOf(own);
    }
    String floor = ChangeEvent.textOf(position);
    Batch logged = output.pick(Schema.of(ChangeEvent.COLUMN, ChangeKind.KIND, ChangeKind.TIME));
    for (int row = 0; row < logged.rows(); row++) {
      ChangeEvent event = ChangeEvent.decode(logged.vector(0).getString(row)).notBefore(floor);
      // A row that the SQL filters out must leave the feed's readers too.
      boolean isRemoved =
          logged.vector(1).getLong(row) == ChangeKind.DELETE.code()
              && event.operation() != Operation.TRUNCATE;
      add(
          own,
          isRemoved ? new ChangeEvent(Operation.DELETE, event.position()) : event,
          logged.vector(2).getLong(row));
    }
    return vectorsOf(own);
  }

  /** Returns the staged rows for some spooled truncates. */
  public Batch truncates(Schema staged, Batch spooled) {
    return withNulls(staged, columnsFor(spooled));
  }

  /** Returns the staged row that must come before the snapshot's rows, if there is one. */
  public Optional<Batch> restart(Schema staged) {
    if (start == null || snapshotMicros == null || !restarts) {
      return Optional.empty();
    }
    Batch own = new Batch(COLUMNS);
    add(own, ChangeEvent.of(Operation.TRUNCATE, start, 0), snapshotMicros);
    return Optional.of(withNulls(staged, vectorsOf(own)));
  }

  private static Batch withNulls(Schema staged, List<Vector> own) {
    Stream<Vector> nulls =
        staged.columns().stream()
            .limit(staged.size() - own.size())
            .map(column -> Vector.nulls(column.type(), own.get(0).size()));
    return new Batch(staged, Stream.concat(nulls, own.stream()).toList());
  }

  private static void add(Batch own, ChangeEvent event, long micros) {
    own.vector(0).addString(event.operation().label());
    own.vector(1).addString(event.position());
    own.vector(2).addLong(micros);
  }

  private static List<Vector> vectorsOf(Batch batch) {
    return IntStream.range(0, batch.schema().size()).mapToObj(batch::vector).toList();
  }
}
