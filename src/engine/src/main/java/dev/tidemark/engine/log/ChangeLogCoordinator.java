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
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.Collections;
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
 * Reads the change logs of one run. When the first entity needs a log, the log is read once for all
 * entities that are still to run. Log positions are acknowledged only at the end of the run.
 *
 * <p>The launcher reads the logs because a log allows one reader at a time, while the splits of a
 * job may run twice or in parallel.
 */
public final class ChangeLogCoordinator {
  private static final Set<ErrorCode> ROW_ERRORS =
      Set.of(
          ErrorCode.VALUE_DOES_NOT_FIT,
          ErrorCode.SQL_FAILED,
          ErrorCode.BAD_KEY,
          ErrorCode.WRITE_FAILED,
          ErrorCode.CHECK_FAILED);

  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final Runnable onChanges;
  private final Function<String, ScratchFolder> folders;

  /** By their keys. A flow with no log may start on another thread. */
  private final Map<List<String>, Flow> remainingFlows =
      Collections.synchronizedMap(new LinkedHashMap<>());

  private final Map<String, ChangeLogSpooler.Result> spooled = new HashMap<>();

  /**
   * By key, a snapshot from just before the entity's log was read, and the connections that hold
   * those.
   */
  private final Map<String, String> snapshots = new HashMap<>();

  private final List<Source> snapshotHolders = new ArrayList<>();

  /** The logs to acknowledge at the end of the run, by name. */
  private final Map<String, ChangeLogGroup> followed = new LinkedHashMap<>();

  /**
   * Creates the coordinator of a run.
   *
   * @param onChanges is called while a log is being read, once it has given changes
   * @param folders returns the folder for the spool files of an entity key
   */
  public ChangeLogCoordinator(
      ProjectSpec project,
      Backends backends,
      ProgressListener listener,
      Runnable onChanges,
      Function<String, ScratchFolder> folders) {
    this.onChanges = onChanges;
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.folders = folders;
  }

  /** Registers the flows that will run. */
  public void expect(List<Flow> flows) {
    flows.forEach(flow -> remainingFlows.put(flow.keys(), flow));
  }

  /** Removes the spool files that other runs left for a flow. The caller holds the leases. */
  public void startFlow(Flow flow) {
    remainingFlows.remove(flow.keys());
    flow.logs().forEach(input -> deleteSpool(input.stateKey(), name -> !isOwn(name)));
  }

  /** Returns, by key, the backlog of each entity of a flow whose snapshot is already loaded. */
  public Map<String, SpooledBacklog> backlogs(Flow flow, List<EntityState> states) {
    Map<String, SpooledBacklog> found = new HashMap<>();
    for (FlowInput input : flow.logs()) {
      String key = input.stateKey();
      List<ReadPosition> groups = groupsOf(states.get(flow.keys().indexOf(key)));
      if (groups.isEmpty()) {
        continue;
      }
      if (!spooled.containsKey(key) || !spooled.get(key).backlog().canContinueFrom(groups)) {
        spooled.remove(key);
        read(flow, input);
      }
      ChangeLogSpooler.Result result = spooled.get(key);
      if (result != null) {
        result.warnings().forEach(listener::warn);
        found.put(key, result.backlog().after(snapshots.get(key)));
      }
    }
    return found;
  }

  static List<ReadPosition> groupsOf(EntityState state) {
    ReadPosition own = state.committed().position();
    return own == null || own.log() == null ? List.of() : ChangeLogGroup.positionsOf(state);
  }

  private void read(Flow flow, FlowInput first) {
    ChangeLogGroup logGroup = logGroupOf(first);
    List<LogSubscription> all =
        Retries.get(listener, logGroup.failureContext(), () -> subscribe(logGroup, flow, first));
    if (all.isEmpty()) {
      return;
    }
    exportSnapshot(flow, first.read())
        .ifPresent(snapshot -> all.forEach(each -> snapshots.put(each.key(), snapshot)));
    spooled.putAll(
        new ChangeLogSpooler(logGroup, listener, onChanges, project.run().id(), folders).read(all));
    try (ChangeLog log = logGroup.open()) {
      for (LogSubscription each : all) {
        new LogGapTracker(backends, log, each.input().read(), each.groups().get(0))
            .remember(requireNonNull(spooled.get(each.key())).backlog().failure());
      }
    }
  }

  /** Empty unless a flow of this run has a table that must be read as of before the log's end. */
  private Optional<String> exportSnapshot(Flow flow, ReadSpec table) {
    boolean isNeeded =
        Stream.concat(Stream.of(flow), remainingFlows.values().stream())
            .anyMatch(each -> each.inputs().stream().anyMatch(each::isLeafInFull));
    if (!isNeeded || !table.connection().has(Capability.SHARED_SNAPSHOTS)) {
      return Optional.empty();
    }
    Source source = backends.source(table);
    snapshotHolders.add(source);
    return FailureContext.of(table).get(source::exportSnapshot);
  }

  /**
   * Subscribes {@code first}, and the other entities of its log that are still to run. Another
   * entity that has a problem is left out here, and reports the problem when its own flow runs.
   */
  private List<LogSubscription> subscribe(ChangeLogGroup logGroup, Flow flow, FlowInput first) {
    List<LogSubscription> found = new ArrayList<>();
    try (ChangeLog log = logGroup.open();
        StateStore store = backends.state()) {
      subscription(log, store, flow, first).ifPresent(found::add);
      if (found.isEmpty()) {
        return found;
      }
      ProblemCollector ignored = new ProblemCollector();
      for (Flow other : Stream.concat(Stream.of(flow), remainingFlows.values().stream()).toList()) {
        for (FlowInput input : other.inputs()) {
          if (logGroup.has(input.key())
              && !input.equals(first)
              && !spooled.containsKey(input.stateKey())) {
            ignored.check(() -> subscription(log, store, other, input).ifPresent(found::add));
          }
        }
      }
    }
    return found;
  }

  /** Empty if state has no position in this log. The planner then handles that case. */
  private Optional<LogSubscription> subscription(
      ChangeLog log, StateStore store, Flow flow, FlowInput input) {
    EntityState state = store.read(input.stateKey());
    List<ReadPosition> groups = groupsOf(state);
    if (groups.isEmpty() || state.intent() != null) {
      return Optional.empty();
    }
    try (Source source = backends.source(input.read())) {
      Source.Description description = source.describe();
      String origin = description.origin();
      if (!EntityProgress.Basis.ofLog(log.type(), origin).equals(state.committed().track())) {
        return Optional.empty();
      }
      new LogGapTracker(backends, log, input.read(), groups.get(0)).requireReadable();
      List<FlowOutput> outputs = flow.outputsOf(input);
      ConnectorFactory connector = backends.connector(input.read().connection());
      SourceProjection projection =
          SourceProjection.ofChanges(connector, input, outputs, description, log.key(input.read()));
      String fix = log.fixForOmittedValues();
      return Optional.of(new LogSubscription(input, outputs, projection, origin, groups, fix));
    }
  }

  /**
   * Creates the replication slots that a job's snapshots need.
   *
   * @param check throws if the job could not run, because an unread slot fills the server's disk
   */
  public void prepareSnapshots(Flow flow, Map<String, SpooledBacklog> backlogs, Runnable check) {
    for (FlowInput input : flow.logs()) {
      if (!backlogs.containsKey(input.stateKey())) {
        withSlot(logGroupOf(input), slots -> slots.createIfUnusable(check));
      }
    }
  }

  /** Adds to a row's error that correcting the source does not remove the change from the log. */
  public JobFailure explain(Flow flow, JobFailure failure) {
    Problem problem = failure.problem();
    boolean isOfChange =
        ROW_ERRORS.contains(problem.code())
            && flow.logs().stream().anyMatch(input -> spooled.containsKey(input.stateKey()));
    if (!isOfChange) {
      return failure;
    }
    String fix =
        problem.fix()
            + ". A change stays in the log, so if you correct the source, run with --full-refresh"
            + " to get past it";
    Problem explained = new Problem(problem.code(), problem.what(), problem.place(), fix);
    return new JobFailure(explained, failure.blamed());
  }

  /** Records that a flow's stored positions belong to its logs, so they may be acknowledged. */
  public void markForAcknowledgement(Flow flow) {
    for (FlowInput input : flow.logs()) {
      String name = ChangeLogGroup.nameOf(backends, input.read());
      followed.computeIfAbsent(name, absent -> logGroupOf(input));
    }
  }

  /**
   * Acknowledges the committed position to each server. After a failure, the server only keeps its
   * log until the next run.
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
    Runnable attempt =
        () -> {
          try (ChangeLog log = logGroup.open()) {
            ReplicationSlotManager.of(logGroup, log).ifPresent(work);
          }
        };
    Retries.run(listener, () -> logGroup.failureContext().run(attempt));
  }

  private ChangeLogGroup logGroupOf(FlowInput input) {
    return ChangeLogGroup.sharing(backends, project, input.read());
  }

  /** Removes the spool files of this run, and releases its snapshots. */
  public void discard() {
    snapshotHolders.forEach(Source::close);
    snapshotHolders.clear();
    try {
      spooled.keySet().forEach(key -> deleteSpool(key, this::isOwn));
    } catch (FailureContext.Failure | TidemarkException e) {
      // The next run removes these files.
      System.getLogger(ChangeLogCoordinator.class.getName())
          .log(System.Logger.Level.INFO, "removing spool files failed", e);
    }
    spooled.clear();
  }

  private boolean isOwn(String file) {
    return file.startsWith("." + project.run().id());
  }

  private void deleteSpool(String key, Predicate<String> names) {
    Retries.run(listener, () -> folders.apply(key).delete(names));
  }
}
