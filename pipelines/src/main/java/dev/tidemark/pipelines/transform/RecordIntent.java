package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.PCollection;

/**
 * Records the intent to publish the fully staged slices. The main input is the single plan, and the
 * splits are a side input, so this step runs once after all splits, even if there are none.
 */
final class RecordIntent extends PTransform<PCollection<JobPlan>, PCollection<CommitProgress>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;
  private final transient PCollection<StagedSplit> staged;

  RecordIntent(JobHandle job, PCollection<StagedSplit> staged) {
    this.job = job;
    this.staged = staged;
  }

  @Override
  public PCollection<CommitProgress> expand(PCollection<JobPlan> plan) {
    return plan.apply(
            ParDo.of(new Fn(job)).withSideInput("receipts", staged.apply(View.asIterable())))
        .setCoder(SerializableCoder.of(CommitProgress.class));
  }

  static final class Fn extends JobStepDoFn<JobPlan, CommitProgress> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element JobPlan plan,
        @SideInput("receipts") Iterable<StagedSplit> receipts,
        OutputReceiver<CommitProgress> out) {
      List<StagedSplit> all = new ArrayList<>();
      receipts.forEach(all::add);
      callOrEndJob(all, staged -> steps().recordIntent(plan, staged)).ifPresent(out::output);
    }
  }
}
