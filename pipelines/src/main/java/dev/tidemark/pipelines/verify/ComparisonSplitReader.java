package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.RowChecksums;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.plan.ReadPlan;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Sums the rows of units: in the databases as far as they can, and then row by row. */
record ComparisonSplitReader(
    Backends backends, Comparison pair, ScratchFolder scratch, String prefix)
    implements Serializable {
  ComparisonSplit.Result read(ComparisonSplit unit, ProgressListener observer) {
    try {
      return Retries.get(observer, () -> attempt(unit, observer));
    } catch (RuntimeException e) {
      return new ComparisonSplit.Result(unit, 0, null, JobFailure.of(e));
    }
  }

  private ComparisonSplit.Result attempt(ComparisonSplit whole, ProgressListener observer) {
    FailureContext from = FailureContext.of(pair.input().read());
    FailureContext to = FailureContext.of(pair.output().write());
    try (Source source = backends.source(pair.input().read());
        Source target = backends.source(pair.target());
        RowChecksumFile sums = new RowChecksumFile(pair, scratch, prefix, whole.number())) {
      ComparisonSplit.Result narrowed =
          pair.inDatabases()
              ? narrow(whole, source.checksums().orElseThrow(), target.checksums().orElseThrow())
              : new ComparisonSplit.Result(whole, 0, null, null);
      String sourceSplit = narrowed.narrowed().source();
      String targetSplit = narrowed.narrowed().target();
      observer.read(pair.output().key(), narrowed.equalRows());
      if (sourceSplit != null) {
        from.run(
            () ->
                readSource(
                    source,
                    sourceSplit,
                    (batch, isDue) -> {
                      observer.read(pair.output().key(), batch.rows());
                      sums.add(batch, isDue ? RowChecksumFile.SOURCE : RowChecksumFile.WAITING);
                    },
                    observer));
      }
      if (targetSplit != null) {
        to.run(
            () -> {
              try (BatchReader reader = target.read(pair.targetScan(), targetSplit)) {
                reader.forEach(
                    batch -> {
                      observer.requireNotCancelled();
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
    Schema sourceKey = pair.keyAmong(pair.origins());
    Schema targetKey = pair.keyAmong(pair.held());
    Map<Integer, RowChecksums.Sum> given =
        FailureContext.of(pair.input().read())
            .get(() -> source.of(pair.origins(), sourceKey, split, null));
    Map<Integer, RowChecksums.Sum> held =
        FailureContext.of(pair.output().write())
            .get(
                () ->
                    target.of(
                        pair.held(),
                        targetKey,
                        split,
                        pair.absent() == null ? null : pair.absent().name()));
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
      Source source, String split, BiConsumer<Batch, Boolean> consumer, ProgressListener observer) {
    try (ComparisonQuery projection = new ComparisonQuery(pair)) {
      new ReadPlan(pair.input(), pair.layout(), null, 0)
          .read(
              source,
              0,
              split,
              (batch, file) -> {
                observer.requireNotCancelled();
                BitSet due = due(batch);
                projection.apply(batch.where(due::get), output -> consumer.accept(output, true));
                projection.apply(
                    batch.where(row -> !due.get(row)), output -> consumer.accept(output, false));
              });
    }
  }

  private BitSet due(Batch batch) {
    BitSet due = new BitSet();
    CursorRange range = pair.due();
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
