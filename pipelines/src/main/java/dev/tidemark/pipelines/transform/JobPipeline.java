package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import java.util.Locale;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.values.PCollection;

/**
 * The pipeline of one job, the same on every runner. Each row of the slices that it commits reaches
 * each sink once, whichever steps the runner repeats.
 */
public final class JobPipeline {
  private JobPipeline() {}

  public static Pipeline of(JobHandle packed, PipelineOptions options) {
    Job job = packed.steps().job();
    // A template's job is named by whoever launches it.
    if (job.environment().attached()) {
      options.setJobName(
          ("tidemark-" + job.flow().mainKey() + "-" + job.id())
              .toLowerCase(Locale.ROOT)
              .replaceAll("[^a-z0-9]+", "-"));
    }
    Pipeline pipeline = Pipeline.create(options);

    PCollection<JobPlan> plan =
        pipeline.apply(new ReadWatermark(packed)).apply(new PlanSlices(packed));
    PCollection<StagedSplit> staged = plan.apply(new ReadSlices(packed));
    if (job.flow().needsWholeSlices()) {
      staged = plan.apply(new RunWholeSql(packed, staged));
    }
    PCollection<CommitProgress> outcome = plan.apply(new RecordIntent(packed, staged));
    for (FlowOutput output : job.flow().outputs()) {
      outcome = outcome.apply(new PublishSink(packed, output));
    }
    outcome.apply(new CommitWatermark(packed));
    return pipeline;
  }
}
