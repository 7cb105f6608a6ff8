package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.log.ChangeBacklog;
import dev.tidemark.pipelines.log.ChangeIncrement;
import dev.tidemark.pipelines.log.LogGapTracker;
import dev.tidemark.pipelines.log.PrerequisiteCheck;
import dev.tidemark.pipelines.log.SnapshotIncrement;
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
record ChangeLogReadPlanner(SourcePlanner survey, EntityState stored, ChangeLog log) {
  SourcePlanner.Result take(Source source) {
    FlowInput input = survey.input();
    ChangeBacklog backlog = survey.job().request().backlogs().get(input.key().toString());
    if (backlog != null) {
      return replay(baseline(backlog.origin()), backlog);
    }
    Source.Description description = source.describe();
    StartingState baseline = baseline(description.origin());
    if (survey.depth() == SourcePlanner.Depth.PROBE) {
      return SourcePlanner.Unplanned.HAS_WORK;
    }
    List<ReadPosition> lanes = lanesOf(baseline);
    boolean isShown = survey.depth() == SourcePlanner.Depth.ADVICE;
    ReadPosition position = baseline.base().position();
    if (position == null) {
      PrerequisiteCheck.require(log, input.read());
      SourceProjection layout =
          SourceProjection.ofSnapshot(input, outputs(), description, log.key(input.read()));
      SourceVisibility visibility = survey.visibility(baseline, source, description, layout);
      ReadPosition start =
          isShown
              ? null
              : SnapshotIncrement.at(log.begin(input.read()), stored.committed().position());
      return survey.divide(
          baseline,
          layout,
          new SnapshotIncrement(log.type(), start, lanes),
          source,
          true,
          visibility);
    }
    if (!isShown) {
      throw StartingState.overtaken(stored.key());
    }
    LogGapTracker gaps = new LogGapTracker(survey.job().backends(), log, input.read(), position);
    gaps.requireReadable();
    Problem problem = gaps.standing(position.mark()).problem();
    if (problem != null) {
      throw new TidemarkException(problem);
    }
    return found(
        baseline,
        SourceProjection.ofChanges(input, outputs(), description, log.key(input.read())),
        ChangeIncrement.ofNothing(survey.job().site().scratch(), lanes),
        true);
  }

  private SourcePlanner.Result replay(StartingState baseline, ChangeBacklog backlog) {
    ChangeIncrement replay = backlog.next(lanesOf(baseline), survey.job().request().slices());
    return found(baseline, backlog.layout(), replay, replay.moves());
  }

  private SourcePlanner.Planned found(
      StartingState baseline, SourceProjection layout, ChangeIncrement replay, boolean hasWork) {
    int slices = replay.sliceCount();
    return new SourcePlanner.Planned(
        baseline,
        new ReadPlan(survey.input(), layout, replay, replay.rows()),
        IntStream.range(0, slices)
            .mapToObj(slice -> replay.splits(slice, survey.mostSplits(slices)))
            .toList(),
        hasWork);
  }

  private StartingState baseline(String origin) {
    return survey
        .continuity()
        .ofLog(stored, survey.input(), EntityProgress.Basis.ofLog(log.type(), origin), outputs());
  }

  private List<FlowOutput> outputs() {
    return survey.job().flow().outputsOf(survey.input());
  }

  private static List<ReadPosition> lanesOf(StartingState baseline) {
    return baseline.positions().stream().flatMap(Optional::stream).toList();
  }
}
