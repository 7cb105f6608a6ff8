package dev.tidemark.pipelines.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.ColumnChangeValidator;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.pipelines.plan.StartingState;
import dev.tidemark.pipelines.read.SplitResults;
import dev.tidemark.pipelines.read.StagedSplit;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.SplitCursorStats;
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
public record IntentWriter(Job job, JobPlan plan, SplitResults staged) {
  /** Safe to repeat: a second call finds the first one's intent, and answers with that. */
  public OpenCommit record() {
    int slices = plan.isIdle() ? 0 : staged.completeSlices();
    if (slices == 0) {
      return OpenCommit.NONE;
    }
    Map<String, Map<String, String>> chunks = new HashMap<>();
    Map<String, List<Optional<ReadPosition>>> positions = new HashMap<>();
    for (StartingState baseline : plan.baselines()) {
      positions.put(
          baseline.key(),
          advance(
              baseline, slices, chunks.computeIfAbsent(baseline.key(), key -> new HashMap<>())));
    }
    List<SinkDelivery> deliveries =
        plan.targets().stream()
            .filter(target -> target.due() || !staged.receipts(target.key(), slices).isEmpty())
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
    for (StartingState baseline : plan.baselines()) {
      EntityProgress next =
          next(baseline, requireNonNull(positions.get(baseline.key())), deliveries);
      CommitIntent intent =
          new CommitIntent(
              job.run().id(),
              job.id(),
              job.flow().keys(),
              StateJson.chunkId(encoded),
              baseline.base(),
              next);
      Map<String, String> own = requireNonNull(chunks.get(baseline.key()));
      own.put(intent.deliveries(), encoded);
      updates.add(new StateStore.Update(baseline.stored().intending(intent), own, null));
    }
    try (StateStore store = job.backends().state()) {
      if (store.swap(updates)) {
        return new OpenCommit(
            updates.stream().map(StateStore.Update::next).toList(), deliveries, Map.of(), null);
      }
      EntityState found = store.read(plan.baselines().get(0).key());
      if (found.intent() == null || !found.intent().job().equals(job.id())) {
        throw StartingState.overtaken(found.key());
      }
      return OpenCommit.load(store, found);
    }
  }

  /** Where each of an entity's lanes will stand. */
  private List<Optional<ReadPosition>> advance(
      StartingState baseline, int slices, Map<String, String> chunks) {
    ReadPlan reading =
        plan.readings().stream()
            .filter(each -> each.input().key().toString().equals(baseline.key()))
            .findFirst()
            .orElse(null);
    if (reading == null || reading.increment() == null || job.request().reload() != null) {
      return baseline.positions();
    }
    Increment increment = reading.increment();
    List<List<SplitCursorStats>> sightings =
        IntStream.range(0, slices)
            .mapToObj(
                slice ->
                    staged.of(reading.input().key(), slice).stream()
                        .map(StagedSplit::sighting)
                        .toList())
            .toList();
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> stored = baseline.chunks(store);
      return IntStream.range(0, increment.laneCount())
          .mapToObj(lane -> Optional.of(increment.advance(lane, sightings, stored, chunks)))
          .toList();
    }
  }

  private String ledgerText(String sink, Map<String, List<Optional<ReadPosition>>> positions) {
    Map<String, String> watermarks = new TreeMap<>();
    for (StartingState baseline : plan.baselines()) {
      if (baseline.sinks().contains(sink)) {
        requireNonNull(positions.get(baseline.key()))
            .get(baseline.laneOf(sink))
            .ifPresent(
                position ->
                    watermarks.put(baseline.key(), Objects.toString(position.watermark(), "")));
      }
    }
    return StateJson.write(watermarks);
  }

  /** A sink whose lane has come to the entity's own position is no longer ahead. */
  private static EntityProgress next(
      StartingState baseline, List<Optional<ReadPosition>> lanes, List<SinkDelivery> deliveries) {
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(baseline.base().sinks());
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
    for (String sink : baseline.sinks()) {
      Optional<ReadPosition> own = lanes.get(baseline.laneOf(sink));
      sinks.computeIfPresent(
          sink, (key, state) -> state.at(own.equals(lanes.get(0)) ? null : own.orElse(null)));
    }
    return new EntityProgress(baseline.base().track(), lanes.get(0).orElse(null), sinks);
  }
}
