package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.PCollection;

/** Runs the SQL that needs whole slices after all splits are read. Also emits those splits. */
final class RunWholeSql extends PTransform<PCollection<JobPlan>, PCollection<StagedSplit>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;
  private final transient PCollection<StagedSplit> staged;

  RunWholeSql(JobHandle job, PCollection<StagedSplit> staged) {
    this.job = job;
    this.staged = staged;
  }

  @Override
  public PCollection<StagedSplit> expand(PCollection<JobPlan> plan) {
    return plan.apply(
            ParDo.of(new Fn(job)).withSideInput("splits", staged.apply(View.asIterable())))
        .setCoder(SerializableCoder.of(StagedSplit.class));
  }

  static final class Fn extends JobStepDoFn<JobPlan, StagedSplit> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element JobPlan plan,
        @SideInput("splits") Iterable<StagedSplit> splits,
        OutputReceiver<StagedSplit> out) {
      List<StagedSplit> all = new ArrayList<>();
      splits.forEach(all::add);
      all.forEach(out::output);
      WorkerFunction.call(all, read -> steps().runWholeSlices(plan, read)).forEach(out::output);
    }
  }
}
