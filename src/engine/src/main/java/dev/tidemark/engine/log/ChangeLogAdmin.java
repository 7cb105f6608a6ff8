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
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Implements the {@code cdc} commands: setup, status and drop. */
public record ChangeLogAdmin(ProjectSpec project, Backends backends, ProgressListener listener) {
  /**
   * How far one entity's change log has been read.
   *
   * @param position null before the entity's snapshot
   */
  public record Status(
      EntityKey entity, String log, @Nullable CursorValue position, ReplicationLag lag) {}

  /** The entities that are read from a change log, including those where {@code auto} chose it. */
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
   * Runs the SQL that prepares the change logs, and returns the problems that remain.
   *
   * @param ran receives each statement that succeeded
   */
  public List<Problem> setup(List<ReadSpec> tables, Consumer<String> ran) {
    return new ChangeLogSetup(project, backends, listener, ran).run(tables, false);
  }

  /**
   * Gives {@code statements} what {@link #setup} would run, and returns what it would leave to do.
   */
  public List<Problem> planSetup(List<ReadSpec> tables, Consumer<String> statements) {
    return new ChangeLogSetup(project, backends, listener, statements).run(tables, true);
  }

  public Status status(ReadSpec read) {
    EntityState state = backends.readState(read.key().toString());
    List<ReadPosition> groups = ChangeLogGroup.positionsOf(state);
    try (ChangeLog log = backends.log(read).orElseThrow()) {
      LogCheckpoint checkpoint =
          groups.isEmpty() ? null : SpooledBacklog.lowest(groups).checkpoint();
      ReplicationLag lag;
      try {
        if (isOfThisServer(state, log, read)) {
          LogGapTracker gaps = new LogGapTracker(backends, log, read, groups.get(0));
          gaps.requireReadable();
          lag = gaps.checkLag(checkpoint);
        } else {
          PrerequisiteCheck.require(log, read);
          lag =
              log.lag(
                  read,
                  checkpoint == null || checkpoint.position().type() != log.type()
                      ? null
                      : checkpoint);
        }
      } catch (TidemarkException e) {
        lag = new ReplicationLag(null, null, null, null, null, e.problem());
      }
      return new Status(
          read.key(), log.name(), checkpoint == null ? null : checkpoint.position(), lag);
    }
  }

  /** By entity, the size of the log that its server keeps. Each log is asked only once. */
  public Map<String, Long> retainedBytes() {
    Map<String, Optional<Long>> byLog = new HashMap<>();
    Map<String, Long> byEntity = new HashMap<>();
    for (ReadSpec read : entities()) {
      byLog
          .computeIfAbsent(
              ChangeLogGroup.nameOf(backends, read),
              name -> Optional.ofNullable(status(read).lag().retainedBytes()))
          .ifPresent(bytes -> byEntity.put(read.key().toString(), bytes));
    }
    return byEntity;
  }

  /** A connection that points at the wrong server must not be taken as evidence of a gap. */
  private boolean isOfThisServer(EntityState state, ChangeLog log, ReadSpec read) {
    if (ChangeLogCoordinator.groupsOf(state).isEmpty()) {
      return false;
    }
    try (Source source = backends.source(read)) {
      return EntityProgress.Basis.ofLog(log.type(), source.describe().origin())
          .equals(state.committed().track());
    }
  }

  /** Finds the entity of a key, even if the project no longer reads that entity. */
  public ReadSpec entity(String key) {
    String[] parts = key.split("\\.", 2);
    boolean isStored = backends.readState(key).exists();
    ReadSpec found =
        project.reads().values().stream()
            .filter(read -> read.key().toString().equals(key))
            .findFirst()
            .orElse(null);
    for (ConnectionSpec connection : project.connections()) {
      if (found == null && isStored && parts.length == 2 && connection.name().equals(parts[0])) {
        found =
            ReadSpec.full(connection, parts[1], Options.of(Map.of(), connection.options().place()));
      }
    }
    if (found == null || backends.log(found).isEmpty()) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "the project has no entity " + Problem.quote(key) + " with a change log",
          NameSuggestions.among(key, entities().stream().map(r -> r.key().toString()).toList()));
    }
    return found;
  }

  /** Whether state holds a position in the log for an entity. */
  public boolean hasPosition(ReadSpec read) {
    return backends.askState(store -> follows(store, read));
  }

  /**
   * Drops the replication slot of an entity that no longer has a position, unless other entities
   * use the slot. Returns lines for the user that say what remains on the server.
   */
  public List<String> drop(ReadSpec read) {
    ChangeLogGroup logGroup = ChangeLogGroup.sharing(backends, project, read);
    List<String> others =
        logGroup.tables().stream().filter(this::hasPosition).map(t -> t.key().toString()).toList();
    List<String> lines = new ArrayList<>();
    try (ChangeLog log = logGroup.open()) {
      ReplicationSlotManager slots =
          ReplicationSlotManager.of(logGroup, log)
              .filter(ReplicationSlotManager::exists)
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
      for (String statement : log.undoStatements(read)) {
        lines.add("To stop capturing the table for every reader, run: " + statement);
      }
    }
    return lines;
  }
}
