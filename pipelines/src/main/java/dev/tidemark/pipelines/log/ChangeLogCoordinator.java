package dev.tidemark.pipelines.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.plan.SourceProjection;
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

  private final LoadedProject workspace;
  private final Backends backends;
  private final ProgressListener observer;
  private final Function<String, ScratchFolder> folders;
  private final List<Flow> waiting = new ArrayList<>();
  private final Map<String, ChangeLogSpooler.Result> spooled = new HashMap<>();

  /** By name, the logs that some entity has kept in step with. */
  private final Map<String, ChangeLogGroup> followed = new LinkedHashMap<>();

  /** {@code folders} says where the changes of each key are spooled. */
  public ChangeLogCoordinator(
      LoadedProject workspace,
      Backends backends,
      ProgressListener observer,
      Function<String, ScratchFolder> folders) {
    this.workspace = workspace;
    this.backends = backends;
    this.observer = observer;
    this.folders = folders;
  }

  /** Notes the flows that the run will come to. */
  public void expect(List<Flow> flows) {
    waiting.addAll(flows);
  }

  /** Removes what other runs spooled for a flow, whose leases the caller holds. */
  public void enter(Flow flow) {
    waiting.removeIf(other -> other.keys().equals(flow.keys()));
    flow.logs().forEach(input -> sweep(input.key().toString(), name -> !isOwn(name)));
  }

  /** By key, the backlog of each of a flow's entities that has had its snapshot. */
  public Map<String, ChangeBacklog> backlogs(Flow flow, List<EntityState> states) {
    Map<String, ChangeBacklog> found = new HashMap<>();
    for (FlowInput input : flow.logs()) {
      String key = input.key().toString();
      List<ReadPosition> lanes = lanesOf(states.get(flow.keys().indexOf(key)));
      if (lanes.isEmpty()) {
        continue;
      }
      if (!spooled.containsKey(key) || !spooled.get(key).backlog().serves(lanes)) {
        spooled.remove(key);
        read(flow, input);
      }
      ChangeLogSpooler.Result result = spooled.get(key);
      if (result != null) {
        result.warnings().forEach(observer::warn);
        found.put(key, result.backlog());
      }
    }
    return found;
  }

  static List<ReadPosition> lanesOf(EntityState state) {
    ReadPosition own = state.committed().position();
    return own == null || own.log() == null ? List.of() : ChangeLogGroup.positionsOf(state);
  }

  private void read(Flow flow, FlowInput first) {
    ChangeLogGroup readers = ChangeLogGroup.sharing(backends, workspace.project(), first.read());
    List<LogSubscription> tails =
        Retries.get(observer, () -> readers.party().get(() -> tails(readers, flow, first)));
    if (!tails.isEmpty()) {
      spooled.putAll(
          new ChangeLogSpooler(readers, observer, workspace.run().id(), folders).read(tails));
      try (ChangeLog log = readers.open()) {
        for (LogSubscription tail : tails) {
          new LogGapTracker(backends, log, tail.input().read(), tail.lanes().get(0))
              .remember(requireNonNull(spooled.get(tail.key())).backlog().failure());
        }
      }
    }
  }

  /** Another entity that has a problem is left out, and meets it again when its turn comes. */
  private List<LogSubscription> tails(ChangeLogGroup readers, Flow flow, FlowInput first) {
    List<LogSubscription> tails = new ArrayList<>();
    try (ChangeLog log = readers.open();
        StateStore store = backends.state()) {
      tail(log, store, flow, first).ifPresent(tails::add);
      for (Flow other :
          tails.isEmpty()
              ? List.<Flow>of()
              : Stream.concat(Stream.of(flow), waiting.stream()).toList()) {
        other.inputs().stream()
            .filter(
                input ->
                    readers.has(input.key())
                        && !input.equals(first)
                        && !spooled.containsKey(input.key().toString()))
            .forEach(
                input ->
                    new ProblemCollector()
                        .check(() -> tail(log, store, other, input).ifPresent(tails::add)));
      }
    }
    return tails;
  }

  /** Nothing if state has no position in this log, which planning then deals with. */
  private Optional<LogSubscription> tail(
      ChangeLog log, StateStore store, Flow flow, FlowInput input) {
    EntityState state = store.read(input.key().toString());
    List<ReadPosition> lanes = lanesOf(state);
    if (lanes.isEmpty() || state.intent() != null) {
      return Optional.empty();
    }
    try (Source source = backends.source(input.read())) {
      Source.Description description = source.describe();
      if (!EntityProgress.Basis.ofLog(log.type(), description.origin())
          .equals(state.committed().track())) {
        return Optional.empty();
      }
      new LogGapTracker(backends, log, input.read(), lanes.get(0)).requireReadable();
      List<FlowOutput> outputs = flow.outputsOf(input);
      return Optional.of(
          new LogSubscription(
              input,
              outputs,
              SourceProjection.ofChanges(input, outputs, description, log.key(input.read())),
              description.origin(),
              lanes));
    }
  }

  /**
   * Makes the slots that a job's snapshots need.
   *
   * @param check refuses a job that could not run, since a slot that nobody reads fills the
   *     server's disk
   */
  public void prepareSnapshots(Job job, Runnable check) {
    for (FlowInput input : job.flow().logs()) {
      if (!job.request().backlogs().containsKey(input.key().toString())) {
        withSlot(
            ChangeLogGroup.sharing(backends, workspace.project(), input.read()),
            keeper -> {
              if (!keeper.isUsable()) {
                check.run();
                keeper.create();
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
          name -> ChangeLogGroup.sharing(backends, workspace.project(), input.read()));
    }
  }

  /**
   * Tells each server how far state has come. A failure costs only disk, until the next run tells
   * it.
   */
  public void release() {
    for (ChangeLogGroup readers : followed.values()) {
      try {
        withSlot(readers, ReplicationSlotManager::advance);
      } catch (FailureContext.Failure e) {
        observer.warn(
            new Problem(
                ErrorCode.LOG_KEPT,
                "the server was not told that it may forget the log that is loaded: "
                    + e.problem().what(),
                e.problem().place(),
                "run again; no row is lost or doubled"));
      }
    }
  }

  private void withSlot(ChangeLogGroup readers, Consumer<ReplicationSlotManager> work) {
    Retries.run(
        observer,
        () ->
            readers
                .party()
                .run(
                    () -> {
                      try (ChangeLog log = readers.open()) {
                        ReplicationSlotManager.of(readers, log).ifPresent(work);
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
    return file.startsWith("." + workspace.run().id());
  }

  private void sweep(String key, Predicate<String> names) {
    Retries.run(observer, () -> folders.apply(key).sweep(names));
  }
}
