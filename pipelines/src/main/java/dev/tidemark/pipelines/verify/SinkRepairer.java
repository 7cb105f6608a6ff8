package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.commit.OpenCommit;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.SinkDelivery;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Repairs the rows that differ, in one commit that does not move the watermark. */
record SinkRepairer(
    ComparisonSplitReader reader,
    EntityState state,
    RunIdentity run,
    String commit,
    ProgressListener listener) {
  RowCounts apply(KeyDifferences differences, List<ComparisonSplit> splits) {
    Backends backends = reader.backends();
    WriteSpec write = reader.comparison().output().write();
    SinkDelivery planned = Retries.onSink(backends, listener, write, this::prepare);
    // The sink is opened a second time, because the source may be in the same DuckDB file.
    List<StagingReceipt> receipts =
        Retries.onSink(
            backends, listener, write, sink -> stage(sink, planned.load(), differences, splits));
    SinkDelivery delivery =
        new SinkDelivery(planned.sink(), planned.load(), receipts, planned.position());
    Committer committer = new Committer(backends, listener, Map.of(delivery.sink(), write));
    OpenCommit outcome =
        committer.finish(committer.publish(recordIntent(delivery), delivery.sink()));
    if (!outcome.isFullyPublished()) {
      throw new TidemarkException(requireNonNull(outcome.refusal()).problem());
    }
    return requireNonNull(outcome.published().get(delivery.sink()));
  }

  private SinkDelivery prepare(Sink sink) {
    sink.removeStaging();
    SinkLedger ledger = sink.ledger();
    SinkLoad load = load(ledger.epoch());
    sink.check(load).forEach(listener::warn);
    sink.prepare(load);
    return new SinkDelivery(reader.comparison().output().key(), load, List.of(), ledger.position());
  }

  /** The sink receives a repair like a slice of a change log, unless the sink only appends. */
  private SinkLoad load(long epoch) {
    Comparison comparison = reader.comparison();
    WriteSpec write = comparison.output().write();
    Schema columns =
        write.options().get(WriteSpec.AUDIT)
            ? comparison.columns().plus(AuditColumns.LOADED_AT).plus(AuditColumns.RUN_ID)
            : comparison.columns();
    if (comparison.appends()) {
      return new SinkLoad(commit, epoch, columns, null, false, null);
    }
    SinkLoad.Merge merge = new SinkLoad.Merge(comparison.keys(), List.of(), false, false);
    OnDelete onDelete = write.onDelete() == OnDelete.SOFT ? OnDelete.SOFT : OnDelete.DELETE;
    boolean history = write.strategy() == WriteStrategy.SCD2;
    SinkLoad.Tracking tracking = new SinkLoad.Tracking(onDelete, history, false, micros(), false);
    return new SinkLoad(
        commit, epoch, ChangeKind.withChangeColumns(columns), merge, false, null, tracking);
  }

  private long micros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, run.startedAt());
  }

  private List<StagingReceipt> stage(
      Sink sink, SinkLoad load, KeyDifferences differences, List<ComparisonSplit> splits) {
    Comparison comparison = reader.comparison();
    RowChecksummer keys = RowChecksummer.ofKey(comparison);
    try (StagingWriter writer = sink.stage(load, 0);
        Source source = reader.backends().source(comparison.input().read())) {
      differences.readExtra(
          extra -> writer.write(staged(load, keysAsRows(extra), ChangeKind.DELETE)));
      for (ComparisonSplit unit : splits) {
        String split = unit.source();
        long[] wanted = split == null ? new long[0] : differences.toRepair(unit.number());
        if (split != null && wanted.length > 0) {
          BiConsumer<Batch, Boolean> write =
              (rows, isDue) -> {
                long[] sums = keys.of(rows);
                Batch kept =
                    rows.where(row -> isDue && Arrays.binarySearch(wanted, sums[row]) >= 0);
                writer.write(staged(load, kept, ChangeKind.UPSERT));
              };
          FailureContext.of(comparison.input().read())
              .run(() -> reader.readSource(source, split, write, listener));
        }
      }
      return Stream.of(writer.finish()).filter(receipt -> receipt.rows() > 0).toList();
    }
  }

  /** Turns keys into full rows whose other columns are NULL. */
  private Batch keysAsRows(Batch keys) {
    Schema columns = reader.comparison().columns();
    List<Vector> vectors = new ArrayList<>();
    for (Column column : columns.columns()) {
      int index = keys.schema().names().indexOf(column.name());
      vectors.add(index < 0 ? Vector.nulls(column.type(), keys.rows()) : keys.vector(index));
    }
    return new Batch(columns, vectors);
  }

  private Batch staged(SinkLoad load, Batch rows, ChangeKind change) {
    List<Vector> vectors = new ArrayList<>();
    for (Column column : load.staged().columns()) {
      if (vectors.size() < reader.comparison().columns().size()) {
        vectors.add(rows.vector(vectors.size()));
      } else if (AuditColumns.isColumn(column.name())) {
        vectors.add(AuditColumns.values(column, rows.rows(), run, null));
      } else if (column.equals(ChangeKind.KEPT)) {
        vectors.add(Vector.nulls(column.type(), rows.rows()));
      } else {
        long value = column.equals(ChangeKind.KIND) ? change.code() : micros();
        vectors.add(Vector.of(column.type(), rows.rows(), row -> value));
      }
    }
    return new Batch(load.staged(), vectors);
  }

  private OpenCommit recordIntent(SinkDelivery delivery) {
    EntityProgress before = state.committed();
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(before.sinks());
    EntityProgress.SinkState old =
        sinks.getOrDefault(delivery.sink(), new EntityProgress.SinkState(null, 0, Map.of(), null));
    // After a manual edit of the watermark, state lists no sinks. Listing only this sink would make
    // the other sinks look new.
    if (!sinks.isEmpty()) {
      long epoch = delivery.load().epoch() + 1;
      sinks.put(
          delivery.sink(), new EntityProgress.SinkState(commit, epoch, old.columns(), old.ahead()));
    }
    String encoded = StateJson.write(List.of(delivery));
    String chunkId = StateJson.chunkId(encoded);
    EntityProgress next = new EntityProgress(before.track(), before.position(), sinks);
    CommitIntent intent =
        new CommitIntent(run.id(), commit, List.of(state.key()), chunkId, before, next);
    StateStore.Update update =
        new StateStore.Update(state.withIntent(intent), Map.of(intent.deliveries(), encoded), null);
    if (!reader.backends().askState(store -> store.compareAndSet(List.of(update)))) {
      throw StartingState.overtaken(state.key());
    }
    return new OpenCommit(List.of(update.next()), List.of(delivery), Map.of(), null);
  }
}
