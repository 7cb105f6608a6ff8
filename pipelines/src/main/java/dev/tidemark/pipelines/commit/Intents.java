package dev.tidemark.pipelines.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.Load;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.Baseline;
import dev.tidemark.pipelines.plan.ColumnChanges;
import dev.tidemark.pipelines.plan.Plan;
import dev.tidemark.pipelines.plan.Reading;
import dev.tidemark.pipelines.read.Staged;
import dev.tidemark.pipelines.read.Yield;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.Sighting;
import dev.tidemark.state.Delivery;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.Intent;
import dev.tidemark.state.Position;
import dev.tidemark.state.Progress;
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
public record Intents(Job job, Plan plan, Yield staged) {
  /** Safe to repeat: a second call finds the first one's intent, and answers with that. */
  public Commit record() {
    int slices = plan.isIdle() ? 0 : staged.completeSlices();
    if (slices == 0) {
      return Commit.NONE;
    }
    Map<String, Map<String, String>> chunks = new HashMap<>();
    Map<String, List<Optional<Position>>> positions = new HashMap<>();
    for (Baseline baseline : plan.baselines()) {
      positions.put(
          baseline.key(),
          advance(
              baseline, slices, chunks.computeIfAbsent(baseline.key(), key -> new HashMap<>())));
    }
    List<Delivery> deliveries =
        plan.targets().stream()
            .filter(target -> target.due() || !staged.receipts(target.key(), slices).isEmpty())
            .map(
                target ->
                    new Delivery(
                        target.key(),
                        target.load(),
                        staged.receipts(target.key(), slices),
                        ledgerText(target.key(), positions)))
            .toList();
    String encoded = StateJson.write(deliveries);
    List<StateStore.Update> updates = new ArrayList<>();
    for (Baseline baseline : plan.baselines()) {
      Progress next = next(baseline, requireNonNull(positions.get(baseline.key())), deliveries);
      Intent intent =
          new Intent(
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
        return new Commit(
            updates.stream().map(StateStore.Update::next).toList(), deliveries, Map.of(), null);
      }
      EntityState found = store.read(plan.baselines().get(0).key());
      if (found.intent() == null || !found.intent().job().equals(job.id())) {
        throw Baseline.overtaken(found.key());
      }
      return Commit.load(store, found);
    }
  }

  /** Where each of an entity's lanes will stand. */
  private List<Optional<Position>> advance(
      Baseline baseline, int slices, Map<String, String> chunks) {
    Reading reading =
        plan.readings().stream()
            .filter(each -> each.input().key().toString().equals(baseline.key()))
            .findFirst()
            .orElse(null);
    if (reading == null || reading.increment() == null || job.request().reload() != null) {
      return baseline.positions();
    }
    Increment increment = reading.increment();
    List<List<Sighting>> sightings =
        IntStream.range(0, slices)
            .mapToObj(
                slice ->
                    staged.of(reading.input().key(), slice).stream().map(Staged::sighting).toList())
            .toList();
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> stored = baseline.chunks(store);
      return IntStream.range(0, increment.laneCount())
          .mapToObj(lane -> Optional.of(increment.advance(lane, sightings, stored, chunks)))
          .toList();
    }
  }

  private String ledgerText(String sink, Map<String, List<Optional<Position>>> positions) {
    Map<String, String> watermarks = new TreeMap<>();
    for (Baseline baseline : plan.baselines()) {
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
  private static Progress next(
      Baseline baseline, List<Optional<Position>> lanes, List<Delivery> deliveries) {
    Map<String, Progress.SinkState> sinks = new TreeMap<>(baseline.base().sinks());
    for (Delivery delivery : deliveries) {
      Load load = delivery.load();
      sinks.computeIfPresent(
          delivery.sink(),
          (key, old) ->
              new Progress.SinkState(
                  load.commit(), load.epoch() + 1, ColumnChanges.of(load.published()), null));
    }
    for (String sink : baseline.sinks()) {
      Optional<Position> own = lanes.get(baseline.laneOf(sink));
      sinks.computeIfPresent(
          sink, (key, state) -> state.at(own.equals(lanes.get(0)) ? null : own.orElse(null)));
    }
    return new Progress(baseline.base().track(), lanes.get(0).orElse(null), sinks);
  }
}
