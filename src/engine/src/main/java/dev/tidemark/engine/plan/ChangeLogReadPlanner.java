package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeBacklog;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.LogGapTracker;
import dev.tidemark.engine.log.PrerequisiteCheck;
import dev.tidemark.engine.log.SnapshotIncrement;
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

/**
 * Finds what a job is to read of an entity that follows a change log: a snapshot, or slices of its
 * backlog.
 */
record ChangeLogReadPlanner(SourcePlanner planner, EntityState stored, ChangeLog log) {
  SourcePlanner.Result plan(Source source) {
    FlowInput input = planner.input();
    ChangeBacklog backlog = planner.job().request().backlogs().get(input.key().toString());
    if (backlog != null) {
      return replay(starting(backlog.origin()), backlog);
    }
    Source.Description description = source.describe();
    StartingState starting = starting(description.origin());
    if (planner.depth() == SourcePlanner.Depth.PROBE) {
      return SourcePlanner.Unplanned.HAS_WORK;
    }
    List<ReadPosition> groups = groupsOf(starting);
    boolean isShown = planner.depth() == SourcePlanner.Depth.ADVICE;
    ReadPosition position = starting.base().position();
    if (position == null) {
      PrerequisiteCheck.require(log, input.read());
      SourceProjection projection =
          SourceProjection.ofSnapshot(
              planner.connector(), input, outputs(), description, log.key(input.read()));
      SourceVisibility visibility = planner.visibility(starting, source, description, projection);
      ReadPosition start =
          isShown
              ? null
              : SnapshotIncrement.at(
                  log.checkpointBeforeSnapshot(input.read()), stored.committed().position());
      return planner.planSplits(
          starting,
          projection,
          new SnapshotIncrement(log.type(), start, groups),
          source,
          true,
          visibility);
    }
    if (!isShown) {
      throw StartingState.overtaken(stored.key());
    }
    LogGapTracker gaps = new LogGapTracker(planner.job().backends(), log, input.read(), position);
    gaps.requireReadable();
    Problem problem = gaps.standing(position.checkpoint()).problem();
    if (problem != null) {
      throw new TidemarkException(problem);
    }
    return found(
        starting,
        SourceProjection.ofChanges(
            planner.connector(), input, outputs(), description, log.key(input.read())),
        ChangeIncrement.ofNothing(planner.job().environment().scratch(), groups),
        true);
  }

  private SourcePlanner.Result replay(StartingState starting, ChangeBacklog backlog) {
    ChangeIncrement replay = backlog.next(groupsOf(starting), planner.job().request().slices());
    return found(starting, backlog.projection(), replay, replay.changesPosition());
  }

  private SourcePlanner.Planned found(
      StartingState starting,
      SourceProjection projection,
      ChangeIncrement replay,
      boolean hasWork) {
    int slices = replay.sliceCount();
    return new SourcePlanner.Planned(
        starting,
        new ReadPlan(planner.input(), projection, replay, replay.rows()),
        IntStream.range(0, slices)
            .mapToObj(slice -> replay.splits(slice, planner.mostSplits(slices)))
            .toList(),
        hasWork);
  }

  private StartingState starting(String origin) {
    return planner
        .stateValidator()
        .ofLog(stored, planner.input(), EntityProgress.Basis.ofLog(log.type(), origin), outputs());
  }

  private List<FlowOutput> outputs() {
    return planner.job().flow().outputsOf(planner.input());
  }

  private static List<ReadPosition> groupsOf(StartingState starting) {
    return starting.positions().stream().flatMap(Optional::stream).toList();
  }
}
