package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;

/** Runs the SQL that needs whole slices, and adds its results to those of the splits. */
final class RunWholeSql
    extends PTransform<
        PCollection<GatherResults.Results<JobPlan, StagedSplit>>,
        PCollection<GatherResults.Results<JobPlan, StagedSplit>>> {
  private static final long serialVersionUID = 1;

  private final JobHandle job;

  RunWholeSql(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<GatherResults.Results<JobPlan, StagedSplit>> expand(
      PCollection<GatherResults.Results<JobPlan, StagedSplit>> staged) {
    // Gathering stores the results, so that retrying a later step does not run the SQL again.
    return staged
        .apply(ParDo.of(new Fn(job)))
        .setCoder(GatherResults.partCoder())
        .apply(new GatherResults<>());
  }

  static final class Fn
      extends JobStepDoFn<
          GatherResults.Results<JobPlan, StagedSplit>, GatherResults.Part<JobPlan, StagedSplit>> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element GatherResults.Results<JobPlan, StagedSplit> staged,
        OutputReceiver<GatherResults.Part<JobPlan, StagedSplit>> out) {
      List<StagedSplit> whole =
          WorkerFunction.call(staged, read -> steps().runWholeSlices(read.input(), read.results()));
      out.output(GatherResults.Part.ofInput(staged.input()));
      Stream.concat(staged.results().stream(), whole.stream())
          .forEach(result -> out.output(GatherResults.Part.ofResult(result)));
    }
  }
}
