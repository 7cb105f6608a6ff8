package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.SinkDelivery;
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
public record OpenCommit(
    List<EntityState> states,
    List<SinkDelivery> deliveries,
    Map<String, RowCounts> published,
    @Nullable JobFailure refusal)
    implements Serializable {
  public static final OpenCommit NONE = new OpenCommit(List.of(), List.of(), Map.of(), null);

  /** The commit of a stored intent, as if no sink had published yet. */
  static OpenCommit load(StateStore store, EntityState holder) {
    CommitIntent intent = requireNonNull(holder.intent());
    List<EntityState> states = intent.entities().stream().map(store::read).toList();
    if (!states.stream()
        .allMatch(state -> state.intent() != null && state.intent().job().equals(intent.job()))) {
      throw StartingState.overtaken(holder.key());
    }
    return new OpenCommit(
        states,
        List.of(
            StateJson.read(
                store.chunk(holder.key(), intent.deliveries()),
                SinkDelivery[].class,
                "the state of " + holder.key())),
        Map.of(),
        null);
  }

  OpenCommit with(String sink, RowCounts counts) {
    Map<String, RowCounts> all = new TreeMap<>(published);
    all.put(sink, counts);
    return new OpenCommit(states, deliveries, all, refusal);
  }

  OpenCommit refused(JobFailure failure) {
    return new OpenCommit(states, deliveries, published, requireNonNullElse(refusal, failure));
  }

  public boolean belongsTo(Job job) {
    return states.stream().anyMatch(state -> requireNonNull(state.intent()).job().equals(job.id()));
  }

  /** Whether every sink has its rows. */
  public boolean isFullyPublished() {
    return deliveries.stream().allMatch(delivery -> published.containsKey(delivery.sink()));
  }
}
