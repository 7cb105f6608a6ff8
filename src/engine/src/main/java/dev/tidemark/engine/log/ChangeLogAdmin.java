package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the {@code cdc} verbs do. */
public record ChangeLogAdmin(ProjectSpec project, Backends backends, ProgressListener listener) {
  /**
   * How one entity's reading stands.
   *
   * @param position null before its snapshot
   */
  public record Status(
      EntityKey entity, String log, @Nullable CursorValue position, ReplicationLag lag) {}

  /** The entities that follow a log, by their mode or because {@code auto} chose it. */
  public List<ReadSpec> entities() {
    try (StateStore store = backends.state()) {
      return project.reads().values().stream()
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
    return new ChangeLogSetup(project, backends, listener, ran).run(entities());
  }

  public Status status(ReadSpec read) {
    EntityState state;
    try (StateStore store = backends.state()) {
      state = store.read(read.key().toString());
    }
    List<ReadPosition> groups = ChangeLogGroup.positionsOf(state);
    try (ChangeLog log = backends.log(read).orElseThrow()) {
      LogCheckpoint mark = groups.isEmpty() ? null : ChangeBacklog.lowest(groups).checkpoint();
      ReplicationLag standing;
      try {
        if (isOfThisServer(state, log, read)) {
          LogGapTracker gaps = new LogGapTracker(backends, log, read, groups.get(0));
          gaps.requireReadable();
          standing = gaps.standing(mark);
        } else {
          PrerequisiteCheck.require(log, read);
          standing =
              log.lag(read, mark == null || mark.position().type() != log.type() ? null : mark);
        }
      } catch (TidemarkException e) {
        standing = new ReplicationLag(null, null, null, null, null, e.problem());
      }
      return new Status(read.key(), log.name(), mark == null ? null : mark.position(), standing);
    }
  }

  /** A connection that points at another server by mistake says nothing of the real one's log. */
  private boolean isOfThisServer(EntityState state, ChangeLog log, ReadSpec read) {
    if (ChangeLogCoordinator.groupsOf(state).isEmpty()) {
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
                            ReadSpec.full(
                                connection,
                                parts[1],
                                Options.of(Map.of(), connection.options().place()))))
        .filter(read -> backends.log(read).isPresent())
        .orElseThrow(
            () ->
                new TidemarkException(
                    ErrorCode.UNKNOWN_NAME,
                    "the project has no entity " + Problem.quote(key) + " with a change log",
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
    ChangeLogGroup logGroup = ChangeLogGroup.sharing(backends, project, read);
    List<String> others =
        logGroup.tables().stream()
            .filter(this::hasPosition)
            .map(table -> table.key().toString())
            .toList();
    List<String> lines = new ArrayList<>();
    try (ChangeLog log = logGroup.open()) {
      ReplicationSlotManager slots =
          ReplicationSlotManager.of(logGroup, log)
              .filter(found -> found.slot().confirmed().isPresent())
              .orElse(null);
      String slot = "the slot " + Problem.quote(log.name());
      if (slots != null && !others.isEmpty()) {
        slots.acknowledge();
        lines.add("Kept " + slot + " for " + String.join(", ", others) + ".");
      } else if (slots != null && slots.dropIfOurs()) {
        lines.add("Dropped " + slot + ".");
      } else if (slots != null) {
        listener.warn(
            new Problem(
                ErrorCode.LOG_KEPT,
                "Tidemark did not make "
                    + slot
                    + ", so it stays, and the server goes on keeping its log",
                read.place(),
                "if nothing else reads it, run " + slots.slot().dropStatement()));
      }
      log.undoStatements(read)
          .forEach(
              statement ->
                  lines.add("To stop capturing the table for every reader, run: " + statement));
    }
    return lines;
  }
}
