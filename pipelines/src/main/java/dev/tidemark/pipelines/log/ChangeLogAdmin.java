package dev.tidemark.pipelines.log;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.LogCheckpoint;
import dev.tidemark.core.log.ReplicationLag;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the {@code cdc} verbs do. */
public record ChangeLogAdmin(
    LoadedProject workspace, Backends backends, ProgressListener observer) {
  /**
   * How one entity's reading stands.
   *
   * @param position null before its snapshot
   */
  public record Status(
      EntityKey entity, String log, @Nullable CursorValue position, ReplicationLag standing) {}

  /** The entities that follow a log, by their mode or because {@code auto} chose it. */
  public List<ReadSpec> entities() {
    try (StateStore store = backends.state()) {
      return workspace.project().reads().values().stream()
          .filter(
              read -> read.sync().followsLog() || (read.sync().isAuto() && follows(store, read)))
          .toList();
    }
  }

  private static boolean follows(StateStore store, ReadSpec read) {
    return !ChangeLogGroup.positionsOf(store.read(read.key().toString())).isEmpty();
  }

  /**
   * Meets the prerequisites that SQL can, and returns those that are left.
   *
   * @param ran is told of each statement that succeeded
   */
  public List<Problem> setup(Consumer<String> ran) {
    return new ChangeLogSetup(workspace, backends, observer, ran).run(entities());
  }

  public Status status(ReadSpec read) {
    EntityState state;
    try (StateStore store = backends.state()) {
      state = store.read(read.key().toString());
    }
    List<ReadPosition> lanes = ChangeLogGroup.positionsOf(state);
    try (ChangeLog log = backends.log(read).orElseThrow()) {
      LogCheckpoint mark = lanes.isEmpty() ? null : ChangeBacklog.lowest(lanes).mark();
      ReplicationLag standing;
      try {
        if (isOfThisServer(state, log, read)) {
          LogGapTracker gaps = new LogGapTracker(backends, log, read, lanes.get(0));
          gaps.requireReadable();
          standing = gaps.standing(mark);
        } else {
          PrerequisiteCheck.require(log, read);
          standing =
              log.standing(
                  read, mark == null || mark.position().type() != log.type() ? null : mark);
        }
      } catch (TidemarkException e) {
        standing = new ReplicationLag(null, null, null, null, null, e.problem());
      }
      return new Status(read.key(), log.name(), mark == null ? null : mark.position(), standing);
    }
  }

  /** A connection that points at another server by mistake says nothing of the real one's log. */
  private boolean isOfThisServer(EntityState state, ChangeLog log, ReadSpec read) {
    if (ChangeLogCoordinator.lanesOf(state).isEmpty()) {
      return false;
    }
    try (Source source = backends.source(read)) {
      return EntityProgress.Basis.ofLog(log.type(), source.describe().origin())
          .equals(state.committed().track());
    }
  }

  /** The entity of a key, even if the project no longer reads it. */
  public ReadSpec entity(String key) {
    String[] parts = key.split("\\.", 2);
    Project project = workspace.project();
    boolean isStored;
    try (StateStore store = backends.state()) {
      isStored = store.read(key).exists();
    }
    return project.reads().values().stream()
        .filter(read -> read.key().toString().equals(key))
        .findFirst()
        .or(
            () ->
                project.connections().stream()
                    .filter(
                        connection ->
                            isStored && parts.length == 2 && connection.name().equals(parts[0]))
                    .findFirst()
                    .map(
                        connection ->
                            ReadSpec.of(
                                connection,
                                Connectors.of(connection),
                                parts[1],
                                ConfigNode.Mapping.empty(connection.options().place()),
                                inert -> {})))
        .filter(read -> backends.log(read).isPresent())
        .orElseThrow(
            () ->
                new TidemarkException(
                    ErrorCode.UNKNOWN_NAME,
                    "the project has no entity " + Problem.show(key) + " with a change log",
                    null,
                    NameSuggestions.among(
                        key, entities().stream().map(read -> read.key().toString()).toList())));
  }

  /** Whether state holds a position in the log for an entity. */
  public boolean hasPosition(ReadSpec read) {
    try (StateStore store = backends.state()) {
      return follows(store, read);
    }
  }

  /**
   * Drops the slot of an entity that has no position any more, unless others read from it, and says
   * what is left on the server.
   */
  public List<String> drop(ReadSpec read) {
    ChangeLogGroup readers = ChangeLogGroup.sharing(backends, workspace.project(), read);
    List<String> others =
        readers.tables().stream()
            .filter(this::hasPosition)
            .map(table -> table.key().toString())
            .toList();
    List<String> lines = new ArrayList<>();
    try (ChangeLog log = readers.open()) {
      ReplicationSlotManager keeper =
          ReplicationSlotManager.of(readers, log)
              .filter(found -> found.slot().confirmed().isPresent())
              .orElse(null);
      String slot = "the slot " + Problem.show(log.name());
      if (keeper != null && !others.isEmpty()) {
        keeper.advance();
        lines.add("Kept " + slot + " for " + String.join(", ", others) + ".");
      } else if (keeper != null && keeper.dropIfOurs()) {
        lines.add("Dropped " + slot + ".");
      } else if (keeper != null) {
        observer.warn(
            new Problem(
                ErrorCode.LOG_KEPT,
                "Tidemark did not make "
                    + slot
                    + ", so it stays, and the server goes on keeping its log",
                read.place(),
                "if nothing else reads it, run " + keeper.slot().dropping()));
      }
      log.undoing(read)
          .forEach(
              statement ->
                  lines.add("To stop capturing the table for every reader, run: " + statement));
    }
    return lines;
  }
}
