package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.Audit;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.connector.Strategy;
import dev.tidemark.core.log.Change;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.commit.Commit;
import dev.tidemark.pipelines.commit.Committer;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.Observer;
import dev.tidemark.pipelines.job.Party;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.plan.Baseline;
import dev.tidemark.state.Delivery;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.Intent;
import dev.tidemark.state.Progress;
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
record Repair(
    UnitReader reader, EntityState state, RunIdentity run, String commit, Observer observer) {
  Counts apply(Differences differences, List<Unit> units) {
    Backends backends = reader.backends();
    WriteSpec write = reader.pair().output().write();
    Delivery planned =
        Retries.onSink(
            backends,
            observer,
            write,
            sink -> {
              sink.sweep();
              Ledger ledger = sink.ledger();
              Load load = load(ledger.epoch());
              sink.check(load).forEach(observer::warn);
              sink.prepare(load);
              return new Delivery(write.key().toString(), load, List.of(), ledger.position());
            });
    // That sink is closed by now, since the source may be in the same DuckDB file.
    List<Receipt> receipts =
        Retries.onSink(
            backends, observer, write, sink -> stage(sink, planned.load(), differences, units));
    Delivery delivery = new Delivery(planned.sink(), planned.load(), receipts, planned.position());
    Committer committer = new Committer(backends, observer, Map.of(delivery.sink(), write));
    Commit settled = committer.settle(committer.publish(intend(delivery), delivery.sink()));
    if (!settled.isWhole()) {
      throw new TidemarkException(requireNonNull(settled.refusal()).problem());
    }
    return requireNonNull(settled.published().get(delivery.sink()));
  }

  /** To the sink it is a stretch of a change log, unless that only appends. */
  private Load load(long epoch) {
    Pair pair = reader.pair();
    WriteSpec write = pair.output().write();
    Schema columns =
        write.options().get(WriteSpec.AUDIT)
            ? pair.columns().plus(Audit.LOADED_AT).plus(Audit.RUN_ID)
            : pair.columns();
    if (pair.appends()) {
      return new Load(commit, epoch, columns, null, false, null);
    }
    return new Load(
        commit,
        epoch,
        Change.of(columns),
        new Load.Merge(pair.keys(), List.of(), false, false),
        false,
        null,
        new Load.Tracking(
            write.onDelete() == OnDelete.SOFT ? OnDelete.SOFT : OnDelete.DELETE,
            write.strategy() == Strategy.SCD2,
            false,
            micros(),
            false));
  }

  private long micros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, run.startedAt());
  }

  private List<Receipt> stage(Sink sink, Load load, Differences differences, List<Unit> units) {
    Pair pair = reader.pair();
    Checksum keys = Checksum.ofKey(pair);
    try (StagingWriter writer = sink.stage(load, 0);
        Source source = reader.backends().source(pair.input().read())) {
      differences.readExtra(extra -> writer.write(staged(load, widened(extra), Change.DELETE)));
      for (Unit unit : units) {
        String split = unit.source();
        long[] wanted = split == null ? new long[0] : differences.toMend(unit.number());
        if (split != null && wanted.length > 0) {
          Party.of(pair.input().read())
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
                                    Change.UPSERT));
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

  private Batch staged(Load load, Batch rows, Change change) {
    List<Vector> vectors = new ArrayList<>();
    for (Column column : load.staged().columns()) {
      if (vectors.size() < reader.pair().columns().size()) {
        vectors.add(rows.vector(vectors.size()));
      } else if (Audit.isColumn(column.name())) {
        vectors.add(Audit.values(column, rows.rows(), run, null));
      } else {
        vectors.add(
            column.equals(Change.KEPT)
                ? Vector.nulls(column.type(), rows.rows())
                : Vector.of(
                    column.type(),
                    rows.rows(),
                    row -> column.equals(Change.KIND) ? change.code() : micros()));
      }
    }
    return new Batch(load.staged(), vectors);
  }

  private Commit intend(Delivery delivery) {
    Progress before = state.committed();
    Map<String, Progress.SinkState> sinks = new TreeMap<>(before.sinks());
    Progress.SinkState old =
        sinks.getOrDefault(delivery.sink(), new Progress.SinkState(null, 0, Map.of(), null));
    // After an edit of the watermark no sink is listed, and listing one would make the others new.
    if (!sinks.isEmpty()) {
      sinks.put(
          delivery.sink(),
          new Progress.SinkState(commit, delivery.load().epoch() + 1, old.columns(), old.ahead()));
    }
    String encoded = StateJson.write(List.of(delivery));
    Intent intent =
        new Intent(
            run.id(),
            commit,
            List.of(state.key()),
            StateJson.chunkId(encoded),
            before,
            new Progress(before.track(), before.position(), sinks));
    StateStore.Update update =
        new StateStore.Update(state.intending(intent), Map.of(intent.deliveries(), encoded), null);
    try (StateStore store = reader.backends().state()) {
      if (!store.swap(List.of(update))) {
        throw Baseline.overtaken(state.key());
      }
    }
    return new Commit(List.of(update.next()), List.of(delivery), Map.of(), null);
  }
}
