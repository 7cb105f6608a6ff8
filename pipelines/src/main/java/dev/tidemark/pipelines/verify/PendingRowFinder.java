package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.SinkGroup;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeBacklog;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.read.SplitReader;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the rows that the next run will bring although no cursor says so: ties and late commits, or
 * the changes in a log. It looks last, and so covers whatever changed during the comparison.
 */
record PendingRowFinder(Backends backends, Flow flow, Comparison comparison, EntityState state) {
  private static final String DECODED = "tidemark_decoded_";

  private ReadPosition position() {
    return requireNonNull(state.committed().positionOf(comparison.output().key()));
  }

  /** The rows between the floor and the watermark that no fingerprint knows. */
  void inOverlap(Cursor cursor, RowChecksumFile sums) {
    ReadPosition position = position();
    Interval overlap =
        position.watermark() == null
            ? null
            : new Interval(position.floor(), Bound.including(position.watermark()));
    if (overlap == null || overlap.isEmpty()) {
      return;
    }
    try (Source source = backends.source(comparison.input().read());
        StateStore store = backends.state();
        ComparisonQuery projection = new ComparisonQuery(comparison)) {
      // Fingerprints are of the form that a run reads, which may be undecoded, so this reads both.
      SourceProjection run =
          SourceProjection.of(
              backends.connector(comparison.input().read().connection()),
              comparison.input(),
              flow.outputsOf(comparison.input()),
              source.describe());
      Schema decoded = comparison.projection().delivered();
      Schema both =
          run.delivered().plus(decoded.map(column -> column.named(DECODED + column.name())));
      SinkGroup group =
          SinkGroup.at(
              position, position.seen() == null ? "" : store.chunk(state.key(), position.seen()));
      CursorIncrement cursorIncrement =
          CursorIncrement.reloading(cursor, run.delivered(), List.of(group), overlap);
      Increment.RowFilter rowFilter = cursorIncrement.rowFilter(0, both);
      boolean isUndecoded = !run.scanned().equals(comparison.projection().scanned());
      ScanRequest scan =
          new ScanRequest(
              isUndecoded ? run.scanned().plus(comparison.projection().scanned()) : run.scanned(),
              run.pushesDown() ? cursorIncrement.range(0) : null);
      SourceProjection.readAll(
          source,
          scan,
          isUndecoded ? both : decoded,
          batch -> {
            int width = batch.schema().size();
            Batch unseen =
                rowFilter
                    .apply(
                        new Batch(
                            both,
                            IntStream.range(0, both.size())
                                .mapToObj(i -> batch.vector(i % width))
                                .toList()),
                        null)
                    .get(0);
            projection.apply(
                new Batch(
                    decoded,
                    IntStream.range(decoded.size(), both.size()).mapToObj(unseen::vector).toList()),
                rows -> sums.add(rows, RowChecksumFile.WAITING));
          });
    }
  }

  /** The keys of the changes past the sink's position. */
  void inLog(ChangeBacklog backlog, RowChecksumFile sums) {
    ChangeIncrement replay = backlog.next(List.of(position()), Integer.MAX_VALUE);
    if (!replay.caughtUp() || replay.sweeps(0)) {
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
    ReadPlan readPlan = new ReadPlan(comparison.input(), backlog.projection(), replay, 0);
    try (Source unopened = backends.source(comparison.input().read());
        BoundQuery.Runner changes =
            comparison
                .bound()
                .forChanges(backlog.projection().scanned().names(), comparison.keys(), false)
                .open()) {
      for (int slice = 0; slice < replay.sliceCount(); slice++) {
        for (String split : replay.splits(slice, 1)) {
          SplitReader.read(
              readPlan,
              unopened,
              slice,
              split,
              (batch, file) ->
                  changes.apply(
                      conversion.apply(withoutLoose(batch.pick(input))),
                      rows -> sums.add(rows, RowChecksumFile.WAITING)));
        }
      }
    }
  }

  /**
   * A log gives some columns in a looser type, whose values need not fit the decoded one. Only keys
   * matter here, so the others of those columns become NULL.
   */
  private Batch withoutLoose(Batch batch) {
    List<String> keys =
        comparison.keys().stream()
            .flatMap(key -> Stream.ofNullable(comparison.bound().origins().get(key)))
            .map(ColumnOrigin::column)
            .toList();
    List<Vector> vectors = new ArrayList<>();
    for (int i = 0; i < batch.schema().size(); i++) {
      Column column = batch.schema().get(i);
      boolean isLoose =
          !keys.contains(column.name())
              && comparison
                  .projection()
                  .delivered()
                  .find(column.name())
                  .filter(own -> own.kind() != column.kind())
                  .isPresent();
      Vector vector = isLoose ? new Vector(column.type()) : batch.vector(i);
      while (vector.size() < batch.rows()) {
        vector.addNull();
      }
      vectors.add(vector);
    }
    return new Batch(batch.schema(), vectors);
  }
}
