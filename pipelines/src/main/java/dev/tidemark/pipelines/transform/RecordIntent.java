package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;

/**
 * Records the intent to publish the fully staged slices. It runs once, even if there is no split.
 */
final class RecordIntent
    extends PTransform<
        PCollection<GatherResults.Results<JobPlan, StagedSplit>>, PCollection<CommitProgress>> {
  private static final long serialVersionUID = 1;

  private final JobHandle job;

  RecordIntent(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<CommitProgress> expand(
      PCollection<GatherResults.Results<JobPlan, StagedSplit>> staged) {
    return staged.apply(ParDo.of(new Fn(job))).setCoder(SerializableCoder.of(CommitProgress.class));
  }

  static final class Fn
      extends JobStepDoFn<GatherResults.Results<JobPlan, StagedSplit>, CommitProgress> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element GatherResults.Results<JobPlan, StagedSplit> staged,
        OutputReceiver<CommitProgress> out) {
      callOrEndJob(staged, all -> steps().recordIntent(all.input(), all.results()))
          .ifPresent(out::output);
    }
  }
}
