package dev.tidemark.engine;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.engine.run.JobSteps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs the steps of a job in order on the calling thread, as the Beam pipeline does on workers. */
class SequentialExecutor implements JobExecutor {
  /** Runs every step twice and keeps the second result, as a runner may after it loses a worker. */
  static SequentialExecutor repeatingEveryStep() {
    return new SequentialExecutor() {
      @Override
      <T> T step(Supplier<T> work) {
        work.get();
        return work.get();
      }
    };
  }

  <T> T step(Supplier<T> work) {
    return work.get();
  }

  @Override
  public int workers() {
    return 2;
  }

  @Override
  public Optional<ClusterInfo> cluster() {
    return Optional.empty();
  }

  @Override
  public void execute(JobSteps steps, int splits) {
    step(steps::readWatermark)
        .ifPresent(
            start -> {
              JobPlan plan = step(() -> steps.plan(start));
              commit(steps, plan, readSplits(steps, plan));
            });
  }

  List<StagedSplit> readSplits(JobSteps steps, JobPlan plan) {
    List<StagedSplit> staged = new ArrayList<>();
    plan.splits().forEach(split -> step(() -> steps.readSplit(plan, split)).ifPresent(staged::add));
    return staged;
  }

  void commit(JobSteps steps, JobPlan plan, List<StagedSplit> staged) {
    Optional<CommitProgress> progress = step(() -> steps.recordIntent(plan, staged));
    for (FlowOutput output : steps.job().flow().outputs()) {
      progress = progress.map(before -> step(() -> steps.publish(before, output.key())));
    }
    progress.ifPresent(published -> steps.report(step(() -> steps.commitWatermark(published))));
  }
}
