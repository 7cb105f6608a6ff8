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
import org.jspecify.annotations.Nullable;

/** Computes the checksums of one split: first in the databases if they can, then row by row. */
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
        BiConsumer<Batch, Boolean> add =
            (batch, isDue) -> {
              listener.rowsRead(comparison.output().key(), batch.rows());
              sums.add(batch, isDue ? RowChecksumFile.SOURCE : RowChecksumFile.WAITING);
            };
        from.run(() -> readSource(source, sourceSplit, add, listener));
      }
      if (targetSplit != null) {
        to.run(() -> readTarget(target, targetSplit, sums, listener));
      }
      return new ComparisonSplit.Result(
          narrowed.narrowed(), narrowed.equalRows(), sums.finish(), null);
    }
  }

  private void readTarget(
      Source target, String split, RowChecksumFile sums, ProgressListener listener) {
    try (BatchReader reader = target.read(comparison.targetScan(), split)) {
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        listener.requireNotCancelled();
        sums.addTarget(batch);
      }
    }
  }

  /** Has both databases sum buckets of rows, and keeps only the buckets that differ. */
  private ComparisonSplit.Result narrow(
      ComparisonSplit unit, RowChecksums source, RowChecksums target) {
    String split = requireNonNull(unit.source());
    Schema sourceKey = comparison.keyAmong(comparison.origins());
    Schema targetKey = comparison.keyAmong(comparison.targetColumns());
    Map<Integer, RowChecksums.Sum> sourceSums =
        FailureContext.of(comparison.input().read())
            .get(() -> source.of(comparison.origins(), sourceKey, split, null));
    String marker = comparison.deletionMarker() == null ? null : comparison.deletionMarker().name();
    Map<Integer, RowChecksums.Sum> targetSums =
        FailureContext.of(comparison.output().write())
            .get(() -> target.of(comparison.targetColumns(), targetKey, split, marker));
    Set<Integer> differing =
        Stream.concat(sourceSums.keySet().stream(), targetSums.keySet().stream())
            .filter(bucket -> !Objects.equals(sourceSums.get(bucket), targetSums.get(bucket)))
            .collect(toSet());
    long equal =
        sourceSums.entrySet().stream()
            .filter(bucket -> !differing.contains(bucket.getKey()))
            .mapToLong(bucket -> bucket.getValue().rows())
            .sum();
    String sourceSplit = differing.isEmpty() ? null : source.narrow(sourceKey, split, differing);
    String targetSplit = differing.isEmpty() ? null : target.narrow(targetKey, split, differing);
    ComparisonSplit narrowed = new ComparisonSplit(unit.number(), sourceSplit, targetSplit);
    return new ComparisonSplit.Result(narrowed, equal, null, null);
  }

  /**
   * Streams the query's output for a split. The flag says whether the sink should have the rows.
   */
  void readSource(
      Source source, String split, BiConsumer<Batch, Boolean> consumer, ProgressListener listener) {
    ReadPlan plan = new ReadPlan(comparison.input(), comparison.projection(), null, 0);
    try (ComparisonQuery query = new ComparisonQuery(comparison)) {
      BiConsumer<Batch, @Nullable String> apply =
          (batch, file) -> {
            listener.requireNotCancelled();
            BitSet due = expectedRows(batch);
            query.apply(batch.where(due::get), rows -> consumer.accept(rows, true));
            query.apply(batch.where(row -> !due.get(row)), rows -> consumer.accept(rows, false));
          };
      SplitReader.read(plan, source, 0, split, apply);
    }
  }

  private BitSet expectedRows(Batch batch) {
    BitSet due = new BitSet();
    CursorRange range = comparison.expectedRows();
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
