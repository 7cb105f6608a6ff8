package dev.tidemark.engine.commit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.engine.query.ExternalQuery;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SupportsForeignKeys;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Completes a commit whose intent is in state: publishes each sink, and then stores the new
 * watermark. The job that recorded the intent calls this class, and so does recovery after a crash.
 *
 * @param writes the sinks of the project, by key
 */
public record Committer(
    Backends backends, ProgressListener listener, Map<String, WriteSpec> writes) {
  /** Publishes to one sink, unless an earlier sink has failed. Safe to repeat. */
  public OpenCommit publish(OpenCommit commit, String sink) {
    SinkDelivery delivery = commit.deliveryTo(sink).orElse(null);
    WriteSpec write = writes.get(sink);
    if (delivery == null
        || write == null
        || commit.refusal() != null
        || commit.published().containsKey(sink)) {
      return commit;
    }
    listener.publishing(sink);
    if (write.commitGroup().isPresent()) {
      return publishGroup(commit, write);
    }
    Function<Sink, RowCounts> publish =
        target -> {
          requireEarlierRows(commit, write, target);
          return target.publish(delivery.load(), delivery.receipts(), delivery.position());
        };
    try {
      return commit.with(sink, Retries.onSink(backends, listener, write, publish));
    } catch (RuntimeException e) {
      return commit.refused(JobFailure.of(e));
    }
  }

  /** Publishes a sink together with the others of its commit group. A failure blames them all. */
  private OpenCommit publishGroup(OpenCommit commit, WriteSpec first) {
    String group = first.commitGroup().orElseThrow().name();
    List<SupportsForeignKeys.Delivery> members = new ArrayList<>();
    for (SinkDelivery each : commit.deliveries()) {
      WriteSpec write = writes.get(each.sink());
      if (write != null
          && write.commitGroup().filter(own -> own.name().equals(group)).isPresent()) {
        members.add(
            new SupportsForeignKeys.Delivery(write, each.load(), each.receipts(), each.position()));
      }
    }
    members.sort(
        Comparator.comparingInt(member -> member.write().commitGroup().orElseThrow().rank()));
    SupportsForeignKeys target = (SupportsForeignKeys) backends.connector(first.connection());
    try {
      members.forEach(
          member ->
              Retries.withSink(
                  backends,
                  listener,
                  member.write(),
                  sink -> requireEarlierRows(commit, member.write(), sink)));
      List<RowCounts> counts =
          Retries.get(listener, FailureContext.of(first), () -> target.publishTogether(members));
      OpenCommit published = commit;
      for (int i = 0; i < members.size(); i++) {
        published = published.with(members.get(i).write().key().toString(), counts.get(i));
      }
      return published;
    } catch (RuntimeException e) {
      return commit.refused(new JobFailure(JobFailure.of(e).problem(), null));
    }
  }

  /**
   * Refuses to add an increment to a table that was emptied after the job was planned. Once the
   * table had new rows, no later run could notice that the old rows are missing.
   */
  private static void requireEarlierRows(OpenCommit commit, WriteSpec write, Sink target) {
    String sink = write.key().toString();
    boolean continues =
        commit.states().stream()
            .anyMatch(s -> continuesEarlierLoad(requireNonNull(s.intent()), sink));
    if (continues
        && write.connection().has(Capability.TARGET_SCHEMA)
        && target.ledger().lastCommit() == null) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_STEP,
          sink + " was removed or emptied during the load, and would get only the newest rows",
          write.place(),
          "load all rows with 'tidemark run --full-refresh', or for a Beam pipeline with "
              + ExternalQuery.refreshCommand(commit.states().get(0).key()));
    }
  }

  private static boolean continuesEarlierLoad(CommitIntent intent, String sink) {
    EntityProgress.SinkState known = intent.base().sinks().get(sink);
    ReadPosition from = intent.base().positionOf(sink);
    return known != null
        && known.commit() != null
        && from != null
        && !from.equals(intent.next().positionOf(sink));
  }

  /**
   * Replaces the intent in state with what the sinks really hold. The load is first abandoned in
   * each sink that has not published, so that a late publish cannot succeed. If such a sink cannot
   * be reached, this method throws, and the intent stays for a later run.
   */
  public OpenCommit finish(OpenCommit commit) {
    OpenCommit outcome = commit;
    for (SinkDelivery delivery : commit.deliveries()) {
      WriteSpec write = writes.get(delivery.sink());
      if (write != null && !commit.published().containsKey(delivery.sink())) {
        // If the sink did publish and only its answer was lost, abandon() returns the row counts.
        Optional<RowCounts> counts =
            Retries.onSink(
                backends, listener, write, sink -> abandon(sink, delivery, commit.refusal()));
        outcome = counts.isPresent() ? outcome.with(delivery.sink(), counts.get()) : outcome;
      }
    }
    saveOutcome(outcome);
    return outcome;
  }

  /** A sink that cannot give up a partly published load does not know why the rest has failed. */
  private static Optional<RowCounts> abandon(
      Sink sink, SinkDelivery delivery, @Nullable JobFailure refusal) {
    try {
      return sink.abandon(delivery.load());
    } catch (TidemarkException e) {
      Problem problem = e.problem();
      if (problem.code() != ErrorCode.PARTLY_PUBLISHED || refusal == null) {
        throw e;
      }
      String what = problem.what() + "; the other shards failed with: " + refusal.problem().what();
      throw new TidemarkException(problem.code(), what, problem.place(), problem.fix()).because(e);
    }
  }

  private void saveOutcome(OpenCommit commit) {
    List<StateStore.Update> updates = commit.states().stream().map(s -> update(s, commit)).toList();
    try (StateStore store = backends.state()) {
      // A failed compare-and-set is harmless if the same state is stored already, as it is when
      // this step is repeated.
      if (!updates.isEmpty()
          && !store.compareAndSet(updates)
          && !updates.stream()
              .allMatch(update -> store.read(update.next().key()).equals(update.next()))) {
        throw StartingState.overtaken(commit.states().get(0).key());
      }
    }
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
    boolean addsToHistory =
        after.track() != null
            && !(after.track().isLog() && commit.deliveries().isEmpty())
            && (commit.isFullyPublished()
                || !Objects.equals(before.watermark(), after.watermark()));
    String now = backends.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString();
    WatermarkChange change =
        new WatermarkChange(now, "run", intent.run(), before.watermark(), after.watermark());
    return new StateStore.Update(
        state.withCommitted(after), Map.of(), addsToHistory ? change : null);
  }

  /**
   * Chooses the progress to keep for the sinks that did not publish. A failed full refresh keeps
   * the old watermark, if that watermark belongs to the same source and cursor.
   */
  private static EntityProgress fallback(EntityProgress before, EntityProgress base) {
    boolean refreshed =
        base.position() == null
            && before.position() != null
            && Objects.equals(before.track(), base.track());
    return refreshed && !before.sinks().isEmpty() ? before : base;
  }

  /** Keeps the entity's watermark, and stores a separate position for each sink that published. */
  private static EntityProgress partial(
      EntityProgress base, CommitIntent intent, OpenCommit commit) {
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(base.sinks());
    for (String sink : commit.published().keySet()) {
      EntityProgress.SinkState state = intent.next().sinks().get(sink);
      if (state != null) {
        ReadPosition own = intent.next().positionOf(sink);
        sinks.put(sink, state.at(Objects.equals(own, base.position()) ? null : own));
      }
    }
    return new EntityProgress(base.track(), base.position(), sinks);
  }

  /** Finishes each commit that an earlier run left open on these keys, or abandons the commit. */
  public List<OpenCommit> recover(List<String> keys) {
    List<OpenCommit> outcome = new ArrayList<>();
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
      outcome.add(commit);
      listener.warn(recovered(commit));
    }
    return outcome;
  }

  /** Whether a commit is open on a flow's keys, and has a sink that is not part of that flow. */
  public boolean hasCommitBeyond(Flow flow) {
    List<String> sinks = flow.outputs().stream().map(FlowOutput::key).toList();
    try (StateStore store = backends.state()) {
      return flow.keys().stream()
          .map(store::read)
          .filter(state -> state.intent() != null)
          .flatMap(state -> OpenCommit.load(store, state).deliveries().stream())
          .anyMatch(delivery -> !sinks.contains(delivery.sink()));
    }
  }

  private static Problem recovered(OpenCommit commit) {
    CommitIntent intent = requireNonNull(commit.states().get(0).intent());
    String why =
        commit.refusal() == null
            ? "one of its sinks is no longer in the project"
            : commit.refusal().problem().what();
    String entities = String.join(", ", intent.entities());
    String end = commit.isFullyPublished() ? "now finished" : "abandoned, because " + why;
    return new Problem(
        ErrorCode.RECOVERED,
        "run "
            + intent.run()
            + " was interrupted while committing "
            + entities
            + "; its commit is "
            + end,
        "none is needed: each row still arrives once");
  }
}
