package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.ColumnChangeValidator;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.engine.read.SplitResults;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.spi.SinkLoad;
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

/** Turns the slices that are fully staged into an intent, and writes it to state. */
record IntentWriter(Job job, JobPlan plan, SplitResults staged) {
  /** Safe to repeat: a second call finds the first one's intent, and answers with that. */
  OpenCommit record() {
    int slices = plan.isIdle() ? 0 : staged.completeSlices();
    if (slices == 0) {
      return OpenCommit.NONE;
    }
    Map<String, Map<String, String>> chunks = new HashMap<>();
    Map<String, List<Optional<ReadPosition>>> positions = new HashMap<>();
    for (StartingState starting : plan.startingStates()) {
      positions.put(
          starting.key(),
          advance(
              starting, slices, chunks.computeIfAbsent(starting.key(), key -> new HashMap<>())));
    }
    List<SinkDelivery> deliveries =
        plan.sinkPlans().stream()
            .filter(
                target ->
                    target.publishesWithoutRows()
                        || !staged.receipts(target.key(), slices).isEmpty())
            .map(
                target ->
                    new SinkDelivery(
                        target.key(),
                        target.load(),
                        staged.receipts(target.key(), slices),
                        ledgerText(target.key(), positions)))
            .toList();
    String encoded = StateJson.write(deliveries);
    List<StateStore.Update> updates = new ArrayList<>();
    for (StartingState starting : plan.startingStates()) {
      EntityProgress next =
          next(starting, requireNonNull(positions.get(starting.key())), deliveries);
      CommitIntent intent =
          new CommitIntent(
              job.run().id(),
              job.id(),
              job.flow().keys(),
              StateJson.chunkId(encoded),
              starting.base(),
              next);
      Map<String, String> own = requireNonNull(chunks.get(starting.key()));
      own.put(intent.deliveries(), encoded);
      updates.add(new StateStore.Update(starting.stored().withIntent(intent), own, null));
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

  /** Where each of an entity's lanes will stand. */
  private List<Optional<ReadPosition>> advance(
      StartingState starting, int slices, Map<String, String> chunks) {
    ReadPlan readPlan =
        plan.readPlans().stream()
            .filter(each -> each.input().key().toString().equals(starting.key()))
            .findFirst()
            .orElse(null);
    if (readPlan == null || readPlan.increment() == null || job.request().reload() != null) {
      return starting.positions();
    }
    Increment increment = readPlan.increment();
    List<List<SplitCursorStats>> splitStats =
        IntStream.range(0, slices)
            .mapToObj(
                slice ->
                    staged.of(readPlan.input().key(), slice).stream()
                        .map(StagedSplit::stats)
                        .toList())
            .toList();
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> stored = starting.chunks(store);
      return IntStream.range(0, increment.groupCount())
          .mapToObj(group -> Optional.of(increment.advance(group, splitStats, stored, chunks)))
          .toList();
    }
  }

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

  /** A sink whose lane has come to the entity's own position is no longer ahead. */
  private static EntityProgress next(
      StartingState starting, List<Optional<ReadPosition>> groups, List<SinkDelivery> deliveries) {
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(starting.base().sinks());
    for (SinkDelivery delivery : deliveries) {
      SinkLoad load = delivery.load();
      sinks.computeIfPresent(
          delivery.sink(),
          (key, old) ->
              new EntityProgress.SinkState(
                  load.commit(),
                  load.epoch() + 1,
                  ColumnChangeValidator.of(load.published()),
                  null));
    }
    for (String sink : starting.sinks()) {
      Optional<ReadPosition> own = groups.get(starting.groupOf(sink));
      sinks.computeIfPresent(
          sink, (key, state) -> state.at(own.equals(groups.get(0)) ? null : own.orElse(null)));
    }
    return new EntityProgress(starting.base().track(), groups.get(0).orElse(null), sinks);
  }
}
