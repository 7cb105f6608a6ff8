package dev.tidemark.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query, and the sinks that all need the same rows from it.
 *
 * @param groups for each incremental source, the sink group whose rows the query reads
 * @param textCursor the cursor that orders repeated keys, if a database would sort it wrongly
 * @param changes the form of the query that runs on the changes of a log, if it reads those
 * @param validFrom null unless a cursor gives the times of a history table's versions
 * @param isChecked whether the query's checks run on these rows
 * @param run the run to record in the {@code audit} columns
 */
public record QueryPlan(
    BoundQuery query,
    Map<EntityKey, Integer> groups,
    @Nullable Cursor textCursor,
    BoundQuery.@Nullable ForChanges changes,
    @Nullable ValidFromAssigner validFrom,
    boolean isChecked,
    RunIdentity run,
    List<SinkPlan> sinkPlans)
    implements Serializable {
  /** A text cursor is staged as the microseconds that it stands for. */
  static Column asStaged(Column column) {
    return column.name().equals(SinkLoad.ORDER_COLUMN) && column.kind() == TypeKind.TEXT
        ? Column.of(column.name(), DataType.of(TypeKind.BIGINT))
        : column;
  }

  /**
   * Converts a batch of the query's output to the columns that one sink stages.
   *
   * @param file the rows' source file, if that is known
   */
  public Batch stagedFor(SinkPlan sink, Batch output, @Nullable String file) {
    Schema staged = sink.load().staged();
    int last = query.output().size() - 1;
    int queryColumns =
        query.output().get(last).name().equals(SinkLoad.ORDER_COLUMN) ? last : last + 1;
    List<Vector> vectors = new ArrayList<>();
    for (Column column : staged.columns()) {
      if (vectors.size() < queryColumns) {
        vectors.add(output.vector(vectors.size()));
      } else if (column.name().equals(SinkLoad.ORDER_COLUMN)) {
        vectors.add(order(column, output.vector(last)));
      } else if (sink.feed() != null && ChangeFeed.isColumn(column)) {
        vectors.addAll(sink.feed().columnsFor(output));
        break;
      } else if (changes != null && !AuditColumns.isColumn(column.name())) {
        vectors.add(output.vector(output.schema().indexOf(column.name())));
      } else if (column.equals(ChangeKind.TIME)) {
        long micros = requireNonNull(sink.load().tracking()).micros();
        vectors.add(
            validFrom == null
                ? Vector.of(column.type(), output.rows(), row -> micros)
                : validFrom.of(output));
      } else {
        vectors.add(AuditColumns.values(column, output.rows(), run, file));
      }
    }
    return new Batch(staged, vectors);
  }

  private Vector order(Column column, Vector values) {
    if (textCursor == null) {
      return values;
    }
    Vector micros = new Vector(column.type());
    Cursor.Reader reader = textCursor.reader();
    for (int row = 0; row < values.size(); row++) {
      micros.addLong(values.isNull(row) ? Long.MIN_VALUE : reader.read(values, row).rank());
    }
    return micros;
  }

  /** Whether a sink records the source file of each row. */
  public boolean namesFiles() {
    return !isWhole()
        && sinkPlans.stream()
            .anyMatch(sink -> sink.output().write().options().get(WriteSpec.AUDIT));
  }

  public boolean reads(EntityKey entity) {
    return query.inputs().containsKey(entity);
  }

  public boolean isWhole() {
    return query.query().route() == QueryRoute.WHOLE;
  }

  /** Whether the sinks are change feeds. Other sinks never share a plan with those. */
  public boolean feedsChanges() {
    return sinkPlans.stream().anyMatch(sink -> sink.feed() != null);
  }
}
