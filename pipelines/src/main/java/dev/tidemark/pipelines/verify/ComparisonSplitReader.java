package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.read.SplitReader;
import dev.tidemark.spi.RowChecksums;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Sums the rows of units: in the databases as far as they can, and then row by row. */
record ComparisonSplitReader(
    Backends backends, Comparison comparison, ScratchFolder scratch, String prefix)
    implements Serializable {
  ComparisonSplit.Result read(ComparisonSplit unit, ProgressListener listener) {
    try {
      return Retries.get(listener, () -> attempt(unit, listener));
    } catch (RuntimeException e) {
      return new ComparisonSplit.Result(unit, 0, null, JobFailure.of(e));
    }
  }

  private ComparisonSplit.Result attempt(ComparisonSplit whole, ProgressListener listener) {
    FailureContext from = FailureContext.of(comparison.input().read());
    FailureContext to = FailureContext.of(comparison.output().write());
    try (Source source = backends.source(comparison.input().read());
        Source target = backends.source(comparison.target());
        RowChecksumFile sums = new RowChecksumFile(comparison, scratch, prefix, whole.number())) {
      ComparisonSplit.Result narrowed =
          comparison.inDatabases()
              ? narrow(whole, source.checksums().orElseThrow(), target.checksums().orElseThrow())
              : new ComparisonSplit.Result(whole, 0, null, null);
      String sourceSplit = narrowed.narrowed().source();
      String targetSplit = narrowed.narrowed().target();
      listener.rowsRead(comparison.output().key(), narrowed.equalRows());
      if (sourceSplit != null) {
        from.run(
            () ->
                readSource(
                    source,
                    sourceSplit,
                    (batch, isDue) -> {
                      listener.rowsRead(comparison.output().key(), batch.rows());
                      sums.add(batch, isDue ? RowChecksumFile.SOURCE : RowChecksumFile.WAITING);
                    },
                    listener));
      }
      if (targetSplit != null) {
        to.run(
            () -> {
              try (BatchReader reader = target.read(comparison.targetScan(), targetSplit)) {
                reader.forEach(
                    batch -> {
                      listener.requireNotCancelled();
                      sums.addTarget(batch);
                    });
              }
            });
      }
      return new ComparisonSplit.Result(
          narrowed.narrowed(), narrowed.equalRows(), sums.finish(), null);
    }
  }

  private ComparisonSplit.Result narrow(
      ComparisonSplit unit, RowChecksums source, RowChecksums target) {
    String split = requireNonNull(unit.source());
    Schema sourceKey = comparison.keyAmong(comparison.origins());
    Schema targetKey = comparison.keyAmong(comparison.held());
    Map<Integer, RowChecksums.Sum> given =
        FailureContext.of(comparison.input().read())
            .get(() -> source.of(comparison.origins(), sourceKey, split, null));
    Map<Integer, RowChecksums.Sum> held =
        FailureContext.of(comparison.output().write())
            .get(
                () ->
                    target.of(
                        comparison.held(),
                        targetKey,
                        split,
                        comparison.absent() == null ? null : comparison.absent().name()));
    Set<Integer> differing =
        Stream.concat(given.keySet().stream(), held.keySet().stream())
            .filter(bucket -> !Objects.equals(given.get(bucket), held.get(bucket)))
            .collect(toSet());
    long equal =
        given.entrySet().stream()
            .filter(bucket -> !differing.contains(bucket.getKey()))
            .mapToLong(bucket -> bucket.getValue().rows())
            .sum();
    return new ComparisonSplit.Result(
        differing.isEmpty()
            ? new ComparisonSplit(unit.number(), null, null)
            : new ComparisonSplit(
                unit.number(),
                source.narrow(sourceKey, split, differing),
                target.narrow(targetKey, split, differing)),
        equal,
        null,
        null);
  }

  /**
   * Gives what the query makes of a split's rows, each batch with whether the sink should have it
   * by now.
   */
  void readSource(
      Source source, String split, BiConsumer<Batch, Boolean> consumer, ProgressListener listener) {
    try (ComparisonQuery projection = new ComparisonQuery(comparison)) {
      SplitReader.read(
          new ReadPlan(comparison.input(), comparison.projection(), null, 0),
          source,
          0,
          split,
          (batch, file) -> {
            listener.requireNotCancelled();
            BitSet due = due(batch);
            projection.apply(batch.where(due::get), output -> consumer.accept(output, true));
            projection.apply(
                batch.where(row -> !due.get(row)), output -> consumer.accept(output, false));
          });
    }
  }

  private BitSet due(Batch batch) {
    BitSet due = new BitSet();
    CursorRange range = comparison.due();
    if (range == null) {
      due.set(0, batch.rows());
      return due;
    }
    Vector cursors = batch.vector(batch.schema().indexOf(range.cursor().column()));
    Cursor.Reader reader = range.cursor().reader();
    for (int row = 0; row < batch.rows(); row++) {
      due.set(row, cursors.isNull(row) ? range.nulls() : range.contains(reader.read(cursors, row)));
    }
    return due;
  }
}
