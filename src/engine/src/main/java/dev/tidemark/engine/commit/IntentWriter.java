package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.ColumnChangeValidator;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.plan.SinkPlan;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.engine.read.SplitResults;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.SinkDelivery;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds the intent for the slices that are fully staged, and writes the intent to state. */
record IntentWriter(Job job, JobPlan plan, SplitResults staged) {
  /** Safe to repeat: a second call finds and returns the intent of the first call. */
  OpenCommit record() {
    int slices = plan.isIdle() ? 0 : staged.completeSlices();
    if (slices == 0) {
      return OpenCommit.NONE;
    }
    Map<String, Map<String, String>> chunks = new HashMap<>();
    Map<String, List<Optional<ReadPosition>>> positions = new HashMap<>();
    for (StartingState starting : plan.startingStates()) {
      Map<String, String> ownChunks = new HashMap<>();
      chunks.put(starting.key(), ownChunks);
      positions.put(starting.key(), advance(starting, slices, ownChunks));
    }
    List<SinkDelivery> deliveries = new ArrayList<>();
    for (SinkPlan sink : plan.sinkPlans()) {
      List<StagingReceipt> receipts = staged.receipts(sink.key(), slices);
      if (sink.publishesWithoutRows() || !receipts.isEmpty()) {
        String watermarks = ledgerText(sink.key(), positions);
        deliveries.add(new SinkDelivery(sink.key(), sink.load(), receipts, watermarks));
      }
    }
    String encoded = StateJson.write(deliveries);
    String chunkId = StateJson.chunkId(encoded);
    List<StateStore.Update> updates = new ArrayList<>();
    for (StartingState starting : plan.startingStates()) {
      EntityProgress next =
          next(starting, requireNonNull(positions.get(starting.key())), deliveries);
      CommitIntent intent =
          new CommitIntent(
              job.run().id(), job.id(), job.flow().keys(), chunkId, starting.base(), next);
      Map<String, String> ownChunks = requireNonNull(chunks.get(starting.key()));
      ownChunks.put(intent.deliveries(), encoded);
      updates.add(new StateStore.Update(starting.stored().withIntent(intent), ownChunks, null));
    }
    try (StateStore store = job.backends().state()) {
      if (store.compareAndSet(updates)) {
        return new OpenCommit(
            updates.stream().map(StateStore.Update::next).toList(), deliveries, Map.of(), null);
      }
      EntityState found = store.read(plan.startingStates().get(0).key());
      if (found.intent() == null || !found.intent().job().equals(job.id())) {
        throw StartingState.overtaken(found.key());
      }
      return OpenCommit.load(store, found);
    }
  }

  /** Returns the next position of each sink group of an entity. */
  private List<Optional<ReadPosition>> advance(
      StartingState starting, int slices, Map<String, String> chunks) {
    ReadPlan readPlan =
        plan.readPlans().stream()
            .filter(each -> each.input().stateKey().equals(starting.key()))
            .findFirst()
            .orElse(null);
    if (readPlan == null || readPlan.increment() == null || job.request().reload() != null) {
      return starting.positions();
    }
    Increment increment = readPlan.increment();
    List<List<SplitCursorStats>> splitStats = new ArrayList<>();
    for (int slice = 0; slice < slices; slice++) {
      splitStats.add(staged.of(readPlan.entity(), slice).stream().map(StagedSplit::stats).toList());
    }
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> stored = starting.chunks(store);
      return IntStream.range(0, increment.groupCount())
          .mapToObj(group -> Optional.of(increment.advance(group, splitStats, stored, chunks)))
          .toList();
    }
  }

  /** Encodes the watermarks to store in a sink's ledger, by entity. */
  private String ledgerText(String sink, Map<String, List<Optional<ReadPosition>>> positions) {
    Map<String, String> watermarks = new TreeMap<>();
    for (StartingState starting : plan.startingStates()) {
      if (starting.sinks().contains(sink)) {
        requireNonNull(positions.get(starting.key()))
            .get(starting.groupOf(sink))
            .ifPresent(
                position ->
                    watermarks.put(starting.key(), Objects.toString(position.watermark(), "")));
      }
    }
    return StateJson.write(watermarks);
  }

  /**
   * Returns the progress to store if every sink publishes. A sink that is at the entity's own
   * position needs no separate position.
   */
  private static EntityProgress next(
      StartingState starting, List<Optional<ReadPosition>> groups, List<SinkDelivery> deliveries) {
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(starting.base().sinks());
    for (SinkDelivery delivery : deliveries) {
      SinkLoad load = delivery.load();
      Map<String, String> columns = ColumnChangeValidator.of(load.published());
      sinks.replace(
          delivery.sink(),
          new EntityProgress.SinkState(load.commit(), load.epoch() + 1, columns, null));
    }
    for (String sink : starting.sinks()) {
      Optional<ReadPosition> own = groups.get(starting.groupOf(sink));
      sinks.computeIfPresent(
          sink, (key, state) -> state.at(own.equals(groups.get(0)) ? null : own.orElse(null)));
    }
    return new EntityProgress(starting.base().track(), groups.get(0).orElse(null), sinks);
  }
}
