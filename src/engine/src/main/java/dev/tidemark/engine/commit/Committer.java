package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.SinkDelivery;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Takes a recorded intent to its end, for the job that wrote it or for a later run.
 *
 * @param writes by key, the sinks that can be reached
 */
public record Committer(
    Backends backends, ProgressListener listener, Map<String, WriteSpec> writes) {
  /** Publishes one sink, unless an earlier one has refused. Safe to repeat. */
  public OpenCommit publish(OpenCommit commit, String sink) {
    SinkDelivery delivery =
        commit.deliveries().stream()
            .filter(each -> each.sink().equals(sink))
            .findFirst()
            .orElse(null);
    WriteSpec write = writes.get(sink);
    if (delivery == null || write == null || commit.refusal() != null) {
      return commit;
    }
    listener.publishing(sink);
    try {
      return commit.with(
          sink,
          Retries.onSink(
              backends,
              listener,
              write,
              target -> {
                requireEarlierRows(commit, write, target);
                return target.publish(delivery.load(), delivery.receipts(), delivery.position());
              }));
    } catch (RuntimeException e) {
      return commit.refused(JobFailure.of(e));
    }
  }

  /**
   * Refuses to go on from a watermark into a table that was emptied after the job was planned. The
   * new rows would hide that from every later run.
   */
  private static void requireEarlierRows(OpenCommit commit, WriteSpec write, Sink target) {
    String sink = write.key().toString();
    boolean goesOn =
        commit.states().stream()
            .map(state -> requireNonNull(state.intent()))
            .anyMatch(
                intent -> {
                  EntityProgress.SinkState known = intent.base().sinks().get(sink);
                  ReadPosition from = intent.base().positionOf(sink);
                  return known != null
                      && known.commit() != null
                      && from != null
                      && !from.equals(intent.next().positionOf(sink));
                });
    if (goesOn
        && write.connection().has(Capability.TARGET_SCHEMA)
        && target.ledger().lastCommit() == null) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_STEP,
          sink + " was removed or emptied during the load, and would get only the newest rows",
          write.place(),
          "load all rows with 'tidemark run --full-refresh'");
    }
  }

  /**
   * Swaps the intent for what the sinks really hold. A sink that has not published is first made
   * unable to. If one cannot be reached for that, this throws, and the intent stays for a later
   * run.
   */
  public OpenCommit finish(OpenCommit commit) {
    OpenCommit settled = commit;
    for (SinkDelivery delivery : commit.deliveries()) {
      WriteSpec write = writes.get(delivery.sink());
      if (write != null && !commit.published().containsKey(delivery.sink())) {
        // A publish whose answer was lost turns up here as published.
        Optional<RowCounts> counts =
            Retries.onSink(backends, listener, write, sink -> sink.abandon(delivery.load()));
        settled = counts.isPresent() ? settled.with(delivery.sink(), counts.get()) : settled;
      }
    }
    List<StateStore.Update> updates = new ArrayList<>();
    for (EntityState state : commit.states()) {
      updates.add(update(state, settled));
    }
    try (StateStore store = backends.state()) {
      // A lost race is harmless if the winner came to the same end, as a repeat of this step does.
      if (!updates.isEmpty()
          && !store.compareAndSet(updates)
          && !updates.stream()
              .allMatch(update -> store.read(update.next().key()).equals(update.next()))) {
        throw StartingState.overtaken(commit.states().get(0).key());
      }
    }
    return settled;
  }

  private StateStore.Update update(EntityState state, OpenCommit commit) {
    CommitIntent intent = requireNonNull(state.intent());
    EntityProgress before = state.committed();
    EntityProgress after =
        commit.isFullyPublished()
            ? intent.next()
            : commit.published().isEmpty() && before.track() != null
                ? before
                : partial(fallback(before, intent.base()), intent, commit);
    boolean isNews =
        after.track() != null
            && (commit.isFullyPublished()
                || !Objects.equals(before.watermark(), after.watermark()));
    WatermarkChange change =
        new WatermarkChange(
            backends.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString(),
            "run",
            intent.run(),
            before.watermark(),
            after.watermark());
    return new StateStore.Update(state.withCommitted(after), Map.of(), isNews ? change : null);
  }

  /**
   * A full refresh that fails leaves the old watermark, if that is still one of this source and
   * cursor.
   */
  private static EntityProgress fallback(EntityProgress before, EntityProgress base) {
    boolean refreshed =
        base.position() == null
            && before.position() != null
            && Objects.equals(before.track(), base.track());
    return refreshed && !before.sinks().isEmpty() ? before : base;
  }

  /** The watermark stays, and each sink that published keeps a position of its own. */
  private static EntityProgress partial(
      EntityProgress base, CommitIntent intent, OpenCommit commit) {
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(base.sinks());
    intent
        .next()
        .sinks()
        .forEach(
            (sink, state) -> {
              if (commit.published().containsKey(sink)) {
                ReadPosition own = intent.next().positionOf(sink);
                sinks.put(sink, state.at(Objects.equals(own, base.position()) ? null : own));
              }
            });
    return new EntityProgress(base.track(), base.position(), sinks);
  }

  /** Finishes any commit that an earlier run left open on these keys, or else abandons it. */
  public List<OpenCommit> recover(List<String> keys) {
    List<OpenCommit> settled = new ArrayList<>();
    for (String key : keys) {
      OpenCommit commit;
      try (StateStore store = backends.state()) {
        EntityState state = store.read(key);
        if (state.intent() == null) {
          continue;
        }
        commit = OpenCommit.load(store, state);
      }
      for (SinkDelivery delivery : commit.deliveries()) {
        commit = publish(commit, delivery.sink());
      }
      commit = finish(commit);
      settled.add(commit);
      listener.warn(recovered(commit));
    }
    return settled;
  }

  private static Problem recovered(OpenCommit commit) {
    CommitIntent intent = requireNonNull(commit.states().get(0).intent());
    String why =
        commit.refusal() == null
            ? "a sink of it is no longer in the project"
            : commit.refusal().problem().what();
    return new Problem(
        ErrorCode.RECOVERED,
        "run "
            + intent.run()
            + " was interrupted while committing "
            + String.join(", ", intent.entities())
            + (commit.isFullyPublished()
                ? "; its commit is now finished"
                : "; its commit is abandoned, because " + why),
        "none is needed: each row still arrives once");
  }
}
