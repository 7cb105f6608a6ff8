package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The change logs of one run. The first entity that needs a log has it read for all that are still
 * to run, and the servers are told last.
 *
 * <p>A log is one stream that one reader may hold at a time, so it is read here and not in a job,
 * whose splits may run twice or at once.
 */
public final class ChangeLogCoordinator {
  private static final Set<ErrorCode> ROW_FAULTS =
      Set.of(
          ErrorCode.VALUE_DOES_NOT_FIT,
          ErrorCode.SQL_FAILED,
          ErrorCode.BAD_KEY,
          ErrorCode.WRITE_FAILED,
          ErrorCode.CHECK_FAILED);

  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final Function<String, ScratchFolder> folders;
  private final List<Flow> waiting = new ArrayList<>();
  private final Map<String, ChangeLogSpooler.Result> spooled = new HashMap<>();

  /** By name, the logs that some entity has kept in step with. */
  private final Map<String, ChangeLogGroup> followed = new LinkedHashMap<>();

  /** {@code folders} says where the changes of each key are spooled. */
  public ChangeLogCoordinator(
      ProjectSpec project,
      Backends backends,
      ProgressListener listener,
      Function<String, ScratchFolder> folders) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.folders = folders;
  }

  /** Notes the flows that the run will come to. */
  public void expect(List<Flow> flows) {
    waiting.addAll(flows);
  }

  /** Removes what other runs spooled for a flow, whose leases the caller holds. */
  public void startFlow(Flow flow) {
    waiting.removeIf(other -> other.keys().equals(flow.keys()));
    flow.logs().forEach(input -> sweep(input.key().toString(), name -> !isOwn(name)));
  }

  /** By key, the backlog of each of a flow's entities that has had its snapshot. */
  public Map<String, ChangeBacklog> backlogs(Flow flow, List<EntityState> states) {
    Map<String, ChangeBacklog> found = new HashMap<>();
    for (FlowInput input : flow.logs()) {
      String key = input.key().toString();
      List<ReadPosition> groups = groupsOf(states.get(flow.keys().indexOf(key)));
      if (groups.isEmpty()) {
        continue;
      }
      if (!spooled.containsKey(key) || !spooled.get(key).backlog().serves(groups)) {
        spooled.remove(key);
        read(flow, input);
      }
      ChangeLogSpooler.Result result = spooled.get(key);
      if (result != null) {
        result.warnings().forEach(listener::warn);
        found.put(key, result.backlog());
      }
    }
    return found;
  }

  static List<ReadPosition> groupsOf(EntityState state) {
    ReadPosition own = state.committed().position();
    return own == null || own.log() == null ? List.of() : ChangeLogGroup.positionsOf(state);
  }

  private void read(Flow flow, FlowInput first) {
    ChangeLogGroup logGroup = ChangeLogGroup.sharing(backends, project, first.read());
    List<LogSubscription> subscriptions =
        Retries.get(
            listener,
            () -> logGroup.failureContext().get(() -> subscriptions(logGroup, flow, first)));
    if (!subscriptions.isEmpty()) {
      spooled.putAll(
          new ChangeLogSpooler(logGroup, listener, project.run().id(), folders)
              .read(subscriptions));
      try (ChangeLog log = logGroup.open()) {
        for (LogSubscription subscription : subscriptions) {
          new LogGapTracker(
                  backends, log, subscription.input().read(), subscription.groups().get(0))
              .remember(requireNonNull(spooled.get(subscription.key())).backlog().failure());
        }
      }
    }
  }

  /** Another entity that has a problem is left out, and meets it again when its turn comes. */
  private List<LogSubscription> subscriptions(ChangeLogGroup logGroup, Flow flow, FlowInput first) {
    List<LogSubscription> subscriptions = new ArrayList<>();
    try (ChangeLog log = logGroup.open();
        StateStore store = backends.state()) {
      subscription(log, store, flow, first).ifPresent(subscriptions::add);
      for (Flow other :
          subscriptions.isEmpty()
              ? List.<Flow>of()
              : Stream.concat(Stream.of(flow), waiting.stream()).toList()) {
        other.inputs().stream()
            .filter(
                input ->
                    logGroup.has(input.key())
                        && !input.equals(first)
                        && !spooled.containsKey(input.key().toString()))
            .forEach(
                input ->
                    new ProblemCollector()
                        .check(
                            () ->
                                subscription(log, store, other, input)
                                    .ifPresent(subscriptions::add)));
      }
    }
    return subscriptions;
  }

  /** Nothing if state has no position in this log, which planning then deals with. */
  private Optional<LogSubscription> subscription(
      ChangeLog log, StateStore store, Flow flow, FlowInput input) {
    EntityState state = store.read(input.key().toString());
    List<ReadPosition> groups = groupsOf(state);
    if (groups.isEmpty() || state.intent() != null) {
      return Optional.empty();
    }
    try (Source source = backends.source(input.read())) {
      Source.Description description = source.describe();
      if (!EntityProgress.Basis.ofLog(log.type(), description.origin())
          .equals(state.committed().track())) {
        return Optional.empty();
      }
      new LogGapTracker(backends, log, input.read(), groups.get(0)).requireReadable();
      List<FlowOutput> outputs = flow.outputsOf(input);
      return Optional.of(
          new LogSubscription(
              input,
              outputs,
              SourceProjection.ofChanges(
                  backends.connector(input.read().connection()),
                  input,
                  outputs,
                  description,
                  log.key(input.read())),
              description.origin(),
              groups,
              log.fixForOmittedValues()));
    }
  }

  /**
   * Makes the slots that a job's snapshots need.
   *
   * @param check refuses a job that could not run, since a slot that nobody reads fills the
   *     server's disk
   */
  public void prepareSnapshots(Flow flow, Map<String, ChangeBacklog> backlogs, Runnable check) {
    for (FlowInput input : flow.logs()) {
      if (!backlogs.containsKey(input.key().toString())) {
        withSlot(
            ChangeLogGroup.sharing(backends, project, input.read()),
            slots -> {
              if (!slots.isUsable()) {
                check.run();
                slots.create();
              }
            });
      }
    }
  }

  /** Correcting a row at the source does not take its earlier change out of the log. */
  public JobFailure explain(Flow flow, JobFailure failure) {
    Problem problem = failure.problem();
    boolean isOfChange =
        ROW_FAULTS.contains(problem.code())
            && flow.logs().stream().anyMatch(input -> spooled.containsKey(input.key().toString()));
    return !isOfChange
        ? failure
        : new JobFailure(
            new Problem(
                problem.code(),
                problem.what(),
                problem.place(),
                problem.fix()
                    + ". A change stays in the log, so if you correct the source, run with"
                    + " --full-refresh to get past it"),
            failure.blamed());
  }

  /** Notes that a flow's positions are of the logs that the project names. */
  public void followed(Flow flow) {
    for (FlowInput input : flow.logs()) {
      followed.computeIfAbsent(
          ChangeLogGroup.nameOf(backends, input.read()),
          name -> ChangeLogGroup.sharing(backends, project, input.read()));
    }
  }

  /**
   * Tells each server how far state has come. A failure costs only disk, until the next run tells
   * it.
   */
  public void acknowledge() {
    for (ChangeLogGroup logGroup : followed.values()) {
      try {
        withSlot(logGroup, ReplicationSlotManager::acknowledge);
      } catch (FailureContext.Failure e) {
        listener.warn(
            new Problem(
                ErrorCode.LOG_KEPT,
                "the server was not told that it may forget the log that is loaded: "
                    + e.problem().what(),
                e.problem().place(),
                "run again; no row is lost or doubled"));
      }
    }
  }

  private void withSlot(ChangeLogGroup logGroup, Consumer<ReplicationSlotManager> work) {
    Retries.run(
        listener,
        () ->
            logGroup
                .failureContext()
                .run(
                    () -> {
                      try (ChangeLog log = logGroup.open()) {
                        ReplicationSlotManager.of(logGroup, log).ifPresent(work);
                      }
                    }));
  }

  /** Removes what this run spooled. */
  public void discard() {
    try {
      spooled.keySet().forEach(key -> sweep(key, this::isOwn));
    } catch (FailureContext.Failure | TidemarkException e) {
      // The next run removes it too.
      System.getLogger(ChangeLogCoordinator.class.getName())
          .log(System.Logger.Level.INFO, "sweeping failed", e);
    }
    spooled.clear();
  }

  private boolean isOwn(String file) {
    return file.startsWith("." + project.run().id());
  }

  private void sweep(String key, Predicate<String> names) {
    Retries.run(listener, () -> folders.apply(key).delete(names));
  }
}
