package dev.tidemark.pipelines.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.pipelines.job.Failure;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.Baseline;
import dev.tidemark.state.Delivery;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.Intent;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An intent that is in state, and how far its publishing has come.
 *
 * @param states the records that hold the intent; none if there is nothing to commit
 * @param published by sink
 * @param refusal why a sink did not publish
 */
public record Commit(
    List<EntityState> states,
    List<Delivery> deliveries,
    Map<String, Counts> published,
    @Nullable Failure refusal)
    implements Serializable {
  public static final Commit NONE = new Commit(List.of(), List.of(), Map.of(), null);

  /** The commit of a stored intent, as if no sink had published yet. */
  static Commit load(StateStore store, EntityState holder) {
    Intent intent = requireNonNull(holder.intent());
    List<EntityState> states = intent.entities().stream().map(store::read).toList();
    if (!states.stream()
        .allMatch(state -> state.intent() != null && state.intent().job().equals(intent.job()))) {
      throw Baseline.overtaken(holder.key());
    }
    return new Commit(
        states,
        List.of(
            StateJson.read(
                store.chunk(holder.key(), intent.deliveries()),
                Delivery[].class,
                "the state of " + holder.key())),
        Map.of(),
        null);
  }

  Commit with(String sink, Counts counts) {
    Map<String, Counts> all = new TreeMap<>(published);
    all.put(sink, counts);
    return new Commit(states, deliveries, all, refusal);
  }

  Commit refused(Failure failure) {
    return new Commit(states, deliveries, published, requireNonNullElse(refusal, failure));
  }

  public boolean isOf(Job job) {
    return states.stream().anyMatch(state -> requireNonNull(state.intent()).job().equals(job.id()));
  }

  /** Whether every sink has its rows. */
  public boolean isWhole() {
    return deliveries.stream().allMatch(delivery -> published.containsKey(delivery.sink()));
  }
}
