package dev.tidemark.pipelines.verify;

import static dev.tidemark.pipelines.verify.RowChecksumFile.WAITING;
import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.SinkGroup;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.SpooledBacklog;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.read.SplitReader;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows that the next run will deliver although they are not above the watermark: ties, late
 * commits, and changes in a log. It runs last, so it also covers changes during the comparison.
 */
record PendingRowFinder(Backends backends, Flow flow, Comparison comparison, EntityState state) {
  private static final String DECODED = "tidemark_decoded_";

  private ReadPosition position() {
    return requireNonNull(state.committed().positionOf(comparison.output().key()));
  }

  /** Adds the rows between the floor and the watermark that have no stored fingerprint. */
  void inOverlap(Cursor cursor, RowChecksumFile sums) {
    ReadPosition position = position();
    CursorValue top = position.watermark();
    Interval overlap = top == null ? null : new Interval(position.floor(), Bound.including(top));
    if (overlap == null || overlap.isEmpty()) {
      return;
    }
    FlowInput input = comparison.input();
    try (Source source = backends.source(input.read());
        StateStore store = backends.state();
        ComparisonQuery query = new ComparisonQuery(comparison)) {
      // A run fingerprints the columns as it reads them, which may be undecoded. The comparison
      // needs them decoded, so read both forms.
      ConnectorFactory connector = backends.connector(input.read().connection());
      SourceProjection run =
          SourceProjection.of(connector, input, flow.outputsOf(input), source.describe());
      Schema decoded = comparison.projection().delivered();
      Schema both =
          run.delivered().plus(decoded.map(column -> column.named(DECODED + column.name())));
      String seen = position.seen() == null ? "" : store.chunk(state.key(), position.seen());
      List<SinkGroup> groups = List.of(SinkGroup.at(position, seen));
      Increment increment = CursorIncrement.reloading(cursor, run.delivered(), groups, overlap);
      Increment.RowFilter filter = increment.rowFilter(0, both);
      boolean isUndecoded = !run.scanned().equals(comparison.projection().scanned());
      ScanRequest scan =
          new ScanRequest(
              isUndecoded ? run.scanned().plus(comparison.projection().scanned()) : run.scanned(),
              run.pushesDown() ? increment.range(0) : null);
      Consumer<Batch> addUnseen =
          batch -> {
            Batch unseen = filter.apply(columnsFrom(batch, 0, both), null).get(0);
            query.apply(
                columnsFrom(unseen, decoded.size(), decoded), rows -> sums.add(rows, WAITING));
          };
      SourceProjection.readAll(source, scan, isUndecoded ? both : decoded, addUnseen);
    }
  }

  /** Takes a batch's columns from an index on, and starts again at column 0 if they run out. */
  private static Batch columnsFrom(Batch batch, int first, Schema schema) {
    IntStream columns = IntStream.range(first, first + schema.size());
    return new Batch(
        schema, columns.mapToObj(i -> batch.vector(i % batch.schema().size())).toList());
  }

  /** Adds the keys of the changes after the sink's position in the log. */
  void inLog(SpooledBacklog backlog, RowChecksumFile sums) {
    ChangeIncrement increment = backlog.next(List.of(position()), Integer.MAX_VALUE);
    if (!increment.caughtUp() || increment.sweeps(0)) {
      throw ComparisonPlanner.refused(
          comparison.output(),
          "a TRUNCATE, or a change that cannot be read, waits in the log",
          "run first");
    }
    Schema input =
        ChangeKind.withChangeColumns(
            requireNonNull(comparison.bound().inputs().get(comparison.input().key())));
    BatchConverter conversion =
        new BatchConverter(input, "give it another precision under 'columns'");
    ReadPlan readPlan = new ReadPlan(comparison.input(), backlog.projection(), increment, 0);
    List<String> logged = backlog.projection().scanned().names();
    try (Source unopened = backends.source(comparison.input().read());
        BoundQuery.Runner query =
            comparison.bound().forChanges(logged, comparison.keys(), false).open()) {
      BiConsumer<Batch, @Nullable String> add =
          (batch, file) ->
              query.apply(
                  conversion.apply(withoutWiderTypes(batch.pick(input))),
                  rows -> sums.add(rows, WAITING));
      for (int slice = 0; slice < increment.sliceCount(); slice++) {
        for (String split : increment.splits(slice, 1)) {
          SplitReader.read(readPlan, unopened, slice, split, add);
        }
      }
    }
  }

  /**
   * A log gives some columns in a wider type, whose values may not fit the decoded type. Only keys
   * matter here, so such columns become NULL unless they are keys.
   */
  private Batch withoutWiderTypes(Batch batch) {
    List<String> keys =
        comparison.keys().stream()
            .flatMap(key -> Stream.ofNullable(comparison.bound().origins().get(key)))
            .map(ColumnOrigin::column)
            .toList();
    List<Vector> vectors = new ArrayList<>();
    for (int i = 0; i < batch.schema().size(); i++) {
      Column column = batch.schema().get(i);
      Column decoded = comparison.projection().delivered().find(column.name()).orElse(column);
      boolean isWider = !keys.contains(column.name()) && decoded.kind() != column.kind();
      vectors.add(isWider ? Vector.nulls(column.type(), batch.rows()) : batch.vector(i));
    }
    return new Batch(batch.schema(), vectors);
  }
}
