package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.run.JobStart;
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
import org.jspecify.annotations.Nullable;

/** Plans the job's slices and splits, and creates the stages of the sinks. */
final class PlanSlices extends PTransform<PCollection<JobStart>, PCollection<JobPlan>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  private final transient @Nullable JobPlan launchersPlan;

  /** With a plan of the launcher's, this step only creates the stages. */
  PlanSlices(JobHandle job, @Nullable JobPlan launchersPlan) {
    this.job = job;
    this.launchersPlan = launchersPlan;
  }

  @Override
  public PCollection<JobPlan> expand(PCollection<JobStart> start) {
    // The shuffle stores the plan, so that retrying a later step does not plan again. Reshuffle
    // would do the same in ten steps, and each step adds start-up time on the DirectRunner.
    SerializableCoder<JobPlan> coder = SerializableCoder.of(JobPlan.class);
    return start
        .apply("Plan", ParDo.of(new Fn(job, launchersPlan)))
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

  static final class Fn extends JobStepDoFn<JobStart, KV<Integer, JobPlan>> {
    private static final long serialVersionUID = 1;

    private final @Nullable JobPlan launchersPlan;

    Fn(JobHandle job, @Nullable JobPlan launchersPlan) {
      super(job);
      this.launchersPlan = launchersPlan;
    }

    @ProcessElement
    public void process(@Element JobStart start, OutputReceiver<KV<Integer, JobPlan>> out) {
      callOrEndJob(
              start,
              given ->
                  Optional.of(
                      launchersPlan == null ? steps().plan(given) : steps().prepare(launchersPlan)))
          .ifPresent(plan -> out.output(KV.of(0, plan)));
    }
  }
}
