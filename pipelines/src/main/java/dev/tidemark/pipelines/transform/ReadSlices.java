package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.ReadLanes;
import dev.tidemark.engine.read.StagedSplit;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.OffsetRangeTracker;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Reads the plan's splits with a splittable DoFn, whose restriction is a range of the turns of its
 * {@link ReadLanes}. In each turn it claims a whole split, stages its rows, and emits the receipt.
 * A split may be staged more than once.
 */
final class ReadSlices
    extends PTransform<
        PCollection<JobPlan>, PCollection<GatherResults.Results<JobPlan, StagedSplit>>> {
  private static final long serialVersionUID = 1;

  private final JobHandle job;

  ReadSlices(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<GatherResults.Results<JobPlan, StagedSplit>> expand(
      PCollection<JobPlan> plan) {
    return plan.apply(ParDo.of(new Fn(job)))
        .setCoder(GatherResults.partCoder())
        .apply(new GatherResults<>());
  }

  @DoFn.BoundedPerElement
  static final class Fn extends JobStepDoFn<JobPlan, GatherResults.Part<JobPlan, StagedSplit>> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    private ReadLanes lanesOf(JobPlan plan) {
      return ReadLanes.of(plan, steps().job().workers());
    }

    @GetInitialRestriction
    public OffsetRange allTurns(@Element JobPlan plan) {
      return LaneTracker.allTurns(lanesOf(plan));
    }

    @SplitRestriction
    public void divide(
        @Element JobPlan plan, @Restriction OffsetRange turns, OutputReceiver<OffsetRange> parts) {
      LaneTracker.byLane(lanesOf(plan), turns).forEach(parts::output);
    }

    @NewTracker
    public OffsetRangeTracker tracker(@Element JobPlan plan, @Restriction OffsetRange turns) {
      return new LaneTracker(lanesOf(plan), turns, !steps().isInLauncher());
    }

    @ProcessElement
    public void process(
        @Element JobPlan plan,
        RestrictionTracker<OffsetRange, Long> tracker,
        OutputReceiver<GatherResults.Part<JobPlan, StagedSplit>> out) {
      ReadLanes lanes = lanesOf(plan);
      Function<int[], Integer> claims =
          WorkerFunction.hosted(
              laneAndTurn -> steps().nextTurn(plan, laneAndTurn[0], laneAndTurn[1]));
      IntBinaryOperator nextTurn = (lane, turn) -> claims.apply(new int[] {lane, turn});
      Function<Integer, @Nullable StagedSplit> reader =
          WorkerFunction.<Integer, @Nullable StagedSplit>hosted(
              split -> steps().readSplit(plan, plan.splits().get(split)).orElse(null));
      long from = tracker.currentRestriction().getFrom();
      if (from == GatherResults.INPUT_POSITION) {
        if (!tracker.tryClaim(from++)) {
          return;
        }
        out.output(GatherResults.Part.ofInput(plan));
      }
      for (OptionalLong turn = LaneTracker.claimNext(tracker, lanes, from, nextTurn);
          turn.isPresent();
          turn = LaneTracker.claimNext(tracker, lanes, turn.getAsLong() + 1, nextTurn)) {
        emit(reader.apply(LaneTracker.splitAt(lanes, turn.getAsLong())), out);
      }
    }

    private static void emit(
        @Nullable StagedSplit staged,
        OutputReceiver<GatherResults.Part<JobPlan, StagedSplit>> out) {
      if (staged != null) {
        count(staged.failure() == null ? "splits_read" : "splits_failed", 1);
        count("rows_read", staged.rows().stream().max(Long::compare).orElse(0L));
        count("bytes_read", staged.bytes());
        out.output(GatherResults.Part.ofResult(staged));
      }
    }
  }
}
