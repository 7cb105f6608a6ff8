package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.JobStart;
import dev.tidemark.engine.run.JobSteps;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;

/**
 * Builds one Beam pipeline for several small jobs of this process. It has the steps of a {@link
 * JobPipeline}, which the runner takes longer to set up than a few hundred rows take to load.
 *
 * <p>A single element carries the values of all the jobs, so each step takes the jobs in order. A
 * job that fails is reported and left out, and the others go on.
 */
@SuppressWarnings(
    "NonApiType") // SerializableCoder needs a type that is Serializable, and List is not.
public final class SmallJobsPipeline {
  /** What one job passes from step to step. */
  private record JobValue<T>(JobHandle job, T value) implements Serializable {}

  /** One job's part of a step. An empty result ends the job. */
  private interface Step<I, O> extends BiFunction<JobSteps, I, Optional<O>>, Serializable {}

  private SmallJobsPipeline() {}

  public static Pipeline of(List<JobHandle> jobs, PipelineOptions options) {
    options.setJobName(JobPipeline.jobName("small-jobs-" + jobs.get(0).steps().job().id()));
    Pipeline pipeline = Pipeline.create(options);
    PCollection<ArrayList<JobValue<Boolean>>> begun =
        pipeline
            .apply(Impulse.create())
            .apply("ListJobs", ParDo.of(new ListJobs(jobs)))
            .setCoder(coder());
    PCollection<ArrayList<JobValue<JobStart>>> starts =
        then(begun, "ReadWatermark", (steps, nothing) -> steps.readWatermark());
    PCollection<ArrayList<JobValue<JobPlan>>> plans =
        then(starts, "PlanSlices", (steps, start) -> Optional.of(steps.plan(start)));
    PCollection<ArrayList<JobValue<GatherResults.Results<JobPlan, StagedSplit>>>> staged =
        then(plans, "ReadSlices", SmallJobsPipeline::read);
    PCollection<ArrayList<JobValue<CommitProgress>>> intents =
        then(
            staged, "RecordIntent", (steps, all) -> steps.recordIntent(all.input(), all.results()));
    PCollection<ArrayList<JobValue<CommitProgress>>> published =
        then(intents, "PublishSinks", SmallJobsPipeline::publish);
    then(published, "CommitWatermark", SmallJobsPipeline::commit);
    return pipeline;
  }

  private static Optional<GatherResults.Results<JobPlan, StagedSplit>> read(
      JobSteps steps, JobPlan plan) {
    List<StagedSplit> staged =
        plan.splits().stream().flatMap(split -> steps.readSplit(plan, split).stream()).toList();
    return Optional.of(new GatherResults.Results<>(plan, staged));
  }

  private static Optional<CommitProgress> publish(JobSteps steps, CommitProgress intent) {
    CommitProgress progress = intent;
    for (FlowOutput output : steps.job().flow().outputs()) {
      progress = steps.publish(progress, output.key());
    }
    return Optional.of(progress);
  }

  private static Optional<Boolean> commit(JobSteps steps, CommitProgress published) {
    steps.report(steps.commitWatermark(published));
    return Optional.empty();
  }

  private static <I, O> PCollection<ArrayList<JobValue<O>>> then(
      PCollection<ArrayList<JobValue<I>>> values, String name, Step<I, O> step) {
    return values.apply(name, ParDo.of(new ForEachJob<>(step))).setCoder(coder());
  }

  private static <T> Coder<ArrayList<JobValue<T>>> coder() {
    return SerializableCoder.of(new TypeDescriptor<ArrayList<JobValue<T>>>() {});
  }

  static final class ListJobs extends DoFn<byte[], ArrayList<JobValue<Boolean>>> {
    private static final long serialVersionUID = 1;

    private final ArrayList<JobValue<Boolean>> jobs = new ArrayList<>();

    ListJobs(List<JobHandle> handles) {
      handles.forEach(handle -> jobs.add(new JobValue<>(handle, true)));
    }

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(jobs);
    }
  }

  static final class ForEachJob<I, O> extends DoFn<ArrayList<JobValue<I>>, ArrayList<JobValue<O>>> {
    private static final long serialVersionUID = 1;

    private final Step<I, O> step;

    ForEachJob(Step<I, O> step) {
      this.step = step;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      ArrayList<JobValue<O>> results = new ArrayList<>();
      for (JobValue<I> each : context.element()) {
        JobSteps steps = each.job().steps();
        try {
          step.apply(steps, each.value())
              .ifPresent(result -> results.add(new JobValue<>(each.job(), result)));
        } catch (RuntimeException e) {
          steps.report(JobReport.failed(JobFailure.of(e)));
        }
      }
      context.output(results);
    }
  }
}
