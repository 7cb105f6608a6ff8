package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.AuditColumns;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.SinkLedger;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.commit.Committer;
import dev.tidemark.pipelines.commit.OpenCommit;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.plan.StartingState;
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
import java.util.stream.Stream;

/** Mends the keys that differ, in one commit that leaves the watermark where it is. */
record SinkRepairer(
    ComparisonSplitReader reader,
    EntityState state,
    RunIdentity run,
    String commit,
    ProgressListener observer) {
  RowCounts apply(KeyDifferences differences, List<ComparisonSplit> units) {
    Backends backends = reader.backends();
    WriteSpec write = reader.pair().output().write();
    SinkDelivery planned =
        Retries.onSink(
            backends,
            observer,
            write,
            sink -> {
              sink.sweep();
              SinkLedger ledger = sink.ledger();
              SinkLoad load = load(ledger.epoch());
              sink.check(load).forEach(observer::warn);
              sink.prepare(load);
              return new SinkDelivery(write.key().toString(), load, List.of(), ledger.position());
            });
    // That sink is closed by now, since the source may be in the same DuckDB file.
    List<StagingReceipt> receipts =
        Retries.onSink(
            backends, observer, write, sink -> stage(sink, planned.load(), differences, units));
    SinkDelivery delivery =
        new SinkDelivery(planned.sink(), planned.load(), receipts, planned.position());
    Committer committer = new Committer(backends, observer, Map.of(delivery.sink(), write));
    OpenCommit settled = committer.settle(committer.publish(intend(delivery), delivery.sink()));
    if (!settled.isWhole()) {
      throw new TidemarkException(requireNonNull(settled.refusal()).problem());
    }
    return requireNonNull(settled.published().get(delivery.sink()));
  }

  /** To the sink it is a stretch of a change log, unless that only appends. */
  private SinkLoad load(long epoch) {
    Comparison pair = reader.pair();
    WriteSpec write = pair.output().write();
    Schema columns =
        write.options().get(WriteSpec.AUDIT)
            ? pair.columns().plus(AuditColumns.LOADED_AT).plus(AuditColumns.RUN_ID)
            : pair.columns();
    if (pair.appends()) {
      return new SinkLoad(commit, epoch, columns, null, false, null);
    }
    return new SinkLoad(
        commit,
        epoch,
        ChangeKind.of(columns),
        new SinkLoad.Merge(pair.keys(), List.of(), false, false),
        false,
        null,
        new SinkLoad.Tracking(
            write.onDelete() == OnDelete.SOFT ? OnDelete.SOFT : OnDelete.DELETE,
            write.strategy() == WriteStrategy.SCD2,
            false,
            micros(),
            false));
  }

  private long micros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, run.startedAt());
  }

  private List<StagingReceipt> stage(
      Sink sink, SinkLoad load, KeyDifferences differences, List<ComparisonSplit> units) {
    Comparison pair = reader.pair();
    RowChecksummer keys = RowChecksummer.ofKey(pair);
    try (StagingWriter writer = sink.stage(load, 0);
        Source source = reader.backends().source(pair.input().read())) {
      differences.readExtra(extra -> writer.write(staged(load, widened(extra), ChangeKind.DELETE)));
      for (ComparisonSplit unit : units) {
        String split = unit.source();
        long[] wanted = split == null ? new long[0] : differences.toMend(unit.number());
        if (split != null && wanted.length > 0) {
          FailureContext.of(pair.input().read())
              .run(
                  () ->
                      reader.readSource(
                          source,
                          split,
                          (rows, isDue) -> {
                            long[] sums = keys.of(rows);
                            writer.write(
                                staged(
                                    load,
                                    rows.where(
                                        row ->
                                            isDue && Arrays.binarySearch(wanted, sums[row]) >= 0),
                                    ChangeKind.UPSERT));
                          },
                          observer));
        }
      }
      return Stream.of(writer.finish()).filter(receipt -> receipt.rows() > 0).toList();
    }
  }

  /** Keys as rows that have nothing else. */
  private Batch widened(Batch keys) {
    Schema columns = reader.pair().columns();
    return new Batch(
        columns,
        columns.columns().stream()
            .map(
                column ->
                    keys.schema().names().contains(column.name())
                        ? keys.vector(keys.schema().indexOf(column.name()))
                        : Vector.nulls(column.type(), keys.rows()))
            .toList());
  }

  private Batch staged(SinkLoad load, Batch rows, ChangeKind change) {
    List<Vector> vectors = new ArrayList<>();
    for (Column column : load.staged().columns()) {
      if (vectors.size() < reader.pair().columns().size()) {
        vectors.add(rows.vector(vectors.size()));
      } else if (AuditColumns.isColumn(column.name())) {
        vectors.add(AuditColumns.values(column, rows.rows(), run, null));
      } else {
        vectors.add(
            column.equals(ChangeKind.KEPT)
                ? Vector.nulls(column.type(), rows.rows())
                : Vector.of(
                    column.type(),
                    rows.rows(),
                    row -> column.equals(ChangeKind.KIND) ? change.code() : micros()));
      }
    }
    return new Batch(load.staged(), vectors);
  }

  private OpenCommit intend(SinkDelivery delivery) {
    EntityProgress before = state.committed();
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(before.sinks());
    EntityProgress.SinkState old =
        sinks.getOrDefault(delivery.sink(), new EntityProgress.SinkState(null, 0, Map.of(), null));
    // After an edit of the watermark no sink is listed, and listing one would make the others new.
    if (!sinks.isEmpty()) {
      sinks.put(
          delivery.sink(),
          new EntityProgress.SinkState(
              commit, delivery.load().epoch() + 1, old.columns(), old.ahead()));
    }
    String encoded = StateJson.write(List.of(delivery));
    CommitIntent intent =
        new CommitIntent(
            run.id(),
            commit,
            List.of(state.key()),
            StateJson.chunkId(encoded),
            before,
            new EntityProgress(before.track(), before.position(), sinks));
    StateStore.Update update =
        new StateStore.Update(state.intending(intent), Map.of(intent.deliveries(), encoded), null);
    try (StateStore store = reader.backends().state()) {
      if (!store.swap(List.of(update))) {
        throw StartingState.overtaken(state.key());
      }
    }
    return new OpenCommit(List.of(update.next()), List.of(delivery), Map.of(), null);
  }
}
