package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.LogGapTracker;
import dev.tidemark.engine.log.PrerequisiteCheck;
import dev.tidemark.engine.log.SnapshotIncrement;
import dev.tidemark.engine.log.SpooledBacklog;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Plans the read of an entity with a change log: a snapshot, or slices of its backlog. */
record ChangeLogReadPlanner(SourcePlanner planner, EntityState stored, ChangeLog log) {
  SourcePlanner.Result plan(Source source) {
    FlowInput input = planner.input();
    SpooledBacklog backlog = planner.job().request().backlogs().get(input.stateKey());
    if (backlog != null) {
      // The other tables of the group would get transactions that this one lacks.
      if (backlog.failure() != null && planner.job().flow().feedsCommitGroup(input)) {
        throw new TidemarkException(backlog.failure());
      }
      StartingState starting = starting(backlog.origin());
      ChangeIncrement changes = backlog.next(groupsOf(starting), planner.job().request().slices());
      return planned(starting, backlog.projection(), changes, changes.changesPosition());
    }
    Source.Description description = source.describe();
    StartingState starting = starting(description.origin());
    if (planner.depth() == SourcePlanner.Depth.PROBE) {
      return SourcePlanner.Unplanned.HAS_WORK;
    }
    List<ReadPosition> groups = groupsOf(starting);
    boolean isDisplayOnly = planner.depth() == SourcePlanner.Depth.ADVICE;
    ReadPosition position = starting.base().position();
    if (position == null) {
      PrerequisiteCheck.require(log, input.read());
      SourceProjection projection =
          SourceProjection.ofSnapshot(
              planner.connector(), input, planner.outputs(), description, log.key(input.read()));
      SourceVisibility visibility = planner.visibility(starting, source, description, projection);
      ReadPosition start =
          isDisplayOnly
              ? null
              : SnapshotIncrement.at(
                  log.checkpointBeforeSnapshot(input.read()), stored.committed().position());
      SnapshotIncrement snapshot = new SnapshotIncrement(log.type(), start, groups);
      return planner.planSplits(starting, projection, snapshot, source, true, visibility);
    }
    if (!isDisplayOnly) {
      throw StartingState.overtaken(stored.key());
    }
    LogGapTracker gaps = new LogGapTracker(planner.job().backends(), log, input.read(), position);
    gaps.requireReadable();
    Problem problem = gaps.checkLag(position.checkpoint()).problem();
    if (problem != null) {
      throw new TidemarkException(problem);
    }
    SourceProjection projection =
        SourceProjection.ofChanges(
            planner.connector(), input, planner.outputs(), description, log.key(input.read()));
    ChangeIncrement nothing = ChangeIncrement.ofNothing(planner.job().scratch(), groups);
    return planned(starting, projection, nothing, true);
  }

  private SourcePlanner.Planned planned(
      StartingState starting,
      SourceProjection projection,
      ChangeIncrement changes,
      boolean hasWork) {
    int slices = changes.sliceCount();
    return new SourcePlanner.Planned(
        starting,
        new ReadPlan(planner.input(), projection, changes, changes.rows()),
        IntStream.range(0, slices)
            .mapToObj(slice -> changes.splits(slice, planner.maxSplits(slices)))
            .toList(),
        hasWork);
  }

  private StartingState starting(String origin) {
    EntityProgress.Basis basis = EntityProgress.Basis.ofLog(log.type(), origin);
    return planner.stateValidator().ofLog(stored, planner.input(), basis, planner.outputs());
  }

  private static List<ReadPosition> groupsOf(StartingState starting) {
    return starting.positions().stream().flatMap(Optional::stream).toList();
  }
}
