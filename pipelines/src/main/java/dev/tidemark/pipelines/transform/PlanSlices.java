package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.plan.JobPlan;
import java.util.Optional;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Plans the job's slices and splits, and creates the stages of the sinks. */
final class PlanSlices
    extends PTransform<PCollection<ReadWatermark.Records>, PCollection<JobPlan>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  PlanSlices(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<JobPlan> expand(PCollection<ReadWatermark.Records> records) {
    // The shuffle stores the plan, so that retrying a later step does not plan again. Reshuffle
    // would do the same in ten steps, and each step adds start-up time on the DirectRunner.
    SerializableCoder<JobPlan> coder = SerializableCoder.of(JobPlan.class);
    return records
        .apply("Plan", ParDo.of(new Fn(job)))
        .setCoder(KvCoder.of(VarIntCoder.of(), coder))
        .apply(GroupByKey.create())
        .apply("KeepPlan", ParDo.of(new First()))
        .setCoder(coder);
  }

  static final class First extends DoFn<KV<Integer, Iterable<JobPlan>>, JobPlan> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(
        @Element KV<Integer, Iterable<JobPlan>> plans, OutputReceiver<JobPlan> out) {
      out.output(plans.getValue().iterator().next());
    }
  }

  static final class Fn extends JobStepDoFn<ReadWatermark.Records, KV<Integer, JobPlan>> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element ReadWatermark.Records records, OutputReceiver<KV<Integer, JobPlan>> out) {
      callOrEndJob(records.states(), states -> Optional.of(steps().plan(states)))
          .ifPresent(plan -> out.output(KV.of(0, plan)));
    }
  }
}
