package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchConverter;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.log.ChangeBacklog;
import dev.tidemark.pipelines.log.ChangeIncrement;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.pipelines.plan.SourceProjection;
import dev.tidemark.pipelines.slice.CursorIncrement;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.SinkGroup;
import dev.tidemark.sql.ChangeQuery;
import dev.tidemark.sql.ChangeQueryRunner;
import dev.tidemark.sql.ColumnOrigin;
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
record PendingRowFinder(Backends backends, Flow flow, Comparison pair, EntityState state) {
  private static final String DECODED = "tidemark_decoded_";

  private ReadPosition position() {
    return requireNonNull(state.committed().positionOf(pair.output().key()));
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
    try (Source source = backends.source(pair.input().read());
        StateStore store = backends.state();
        ComparisonQuery projection = new ComparisonQuery(pair)) {
      // Fingerprints are of the form that a run reads, which may be undecoded, so this reads both.
      SourceProjection run =
          SourceProjection.of(pair.input(), flow.outputsOf(pair.input()), source.describe());
      Schema decoded = pair.layout().delivered();
      Schema both =
          run.delivered().plus(decoded.map(column -> column.named(DECODED + column.name())));
      SinkGroup lane =
          SinkGroup.at(
              position, position.seen() == null ? "" : store.chunk(state.key(), position.seen()));
      CursorIncrement slicing =
          CursorIncrement.reloading(cursor, run.delivered(), List.of(lane), overlap);
      Increment.RowFilter sieve = slicing.sieve(0, both);
      boolean isUndecoded = !run.scanned().equals(pair.layout().scanned());
      ScanRequest scan =
          new ScanRequest(
              isUndecoded ? run.scanned().plus(pair.layout().scanned()) : run.scanned(),
              run.pushesDown() ? slicing.range(0) : null);
      for (String split : source.divide(scan, 1, 1).splits()) {
        try (BatchReader reader = source.read(scan, split)) {
          reader.forEach(
              SourceProjection.converting(
                  isUndecoded ? both : decoded,
                  batch -> {
                    int width = batch.schema().size();
                    Batch unseen =
                        sieve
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
                            IntStream.range(decoded.size(), both.size())
                                .mapToObj(unseen::vector)
                                .toList()),
                        rows -> sums.add(rows, RowChecksumFile.WAITING));
                  }));
        }
      }
    }
  }

  /** The keys of the changes past the sink's position. */
  void inLog(ChangeBacklog backlog, RowChecksumFile sums) {
    ChangeIncrement replay = backlog.next(List.of(position()), Integer.MAX_VALUE);
    if (!replay.caughtUp() || replay.sweeps(0)) {
      throw ComparisonPlanner.refused(
          pair.output(),
          "a TRUNCATE, or a change that cannot be read, waits in the log",
          "run first");
    }
    Schema input = ChangeKind.of(requireNonNull(pair.bound().inputs().get(pair.input().key())));
    BatchConverter conversion =
        new BatchConverter(input, "give it another precision under 'columns'");
    ReadPlan reading = new ReadPlan(pair.input(), backlog.layout(), replay, 0);
    try (Source unopened = backends.source(pair.input().read());
        ChangeQueryRunner changes =
            ChangeQuery.of(pair.bound(), backlog.layout().scanned().names(), pair.keys(), false)
                .open()) {
      for (int slice = 0; slice < replay.sliceCount(); slice++) {
        for (String split : replay.splits(slice, 1)) {
          reading.read(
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
        pair.keys().stream()
            .flatMap(key -> Stream.ofNullable(pair.bound().origins().get(key)))
            .map(ColumnOrigin::column)
            .toList();
    List<Vector> vectors = new ArrayList<>();
    for (int i = 0; i < batch.schema().size(); i++) {
      Column column = batch.schema().get(i);
      boolean isLoose =
          !keys.contains(column.name())
              && pair.layout()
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
