package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.JobStart;
import dev.tidemark.spi.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Builds the Beam pipeline of one job, which is the same on every runner. Each row of a committed
 * slice is written to each sink once, even if the runner repeats steps.
 */
public final class JobPipeline {
  private JobPipeline() {}

  /** A job whose launcher reads its report. A failed load does not make this pipeline fail. */
  public static Pipeline of(JobHandle handle, PipelineOptions options) {
    return build(handle, null, options).getPipeline();
  }

  /**
   * A job for a cluster, whose console shows the job as failed if the load has failed.
   *
   * @param plan the launcher's plan, if the workers must not make their own
   */
  public static Pipeline onCluster(
      JobHandle handle, @Nullable JobPlan plan, FatalError fatal, PipelineOptions options) {
    PCollection<Void> done = build(handle, plan, options);
    WorkerFunction<String, List<Problem>> errors =
        nothing ->
            handle.steps().findReport().map(JobReport::failure).map(JobFailure::problem).stream()
                .toList();
    done.getPipeline().apply("ReportResult", new FailOnErrors(errors, fatal, done));
    return done.getPipeline();
  }

  private static PCollection<Void> build(
      JobHandle handle, @Nullable JobPlan plan, PipelineOptions options) {
    Job job = handle.steps().job();
    options.setJobName(jobName(job.flow().mainKey() + "-" + job.id()));
    return load(Pipeline.create(options).apply(new ReadWatermark(handle)), handle, plan);
  }

  /** Has Beam generate the classes that call the steps, which it would do as each step begins. */
  public static void warmUp() {
    JobHandle none = JobHandle.none();
    Stream.of(
            new ReadWatermark.Fn(none),
            new PlanSlices.Fn(none, null),
            new PlanSlices.First(),
            new ReadSlices.Fn(none),
            new GatherResults.FromGroup<>(),
            new RecordIntent.Fn(none),
            new PublishSink.Fn(none, ""),
            new CommitWatermark.Fn(none))
        .forEach(step -> DoFnInvokers.invokerFor(step));
  }

  /** A name that every runner accepts. */
  public static String jobName(String subject) {
    return ("tidemark-" + subject).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
  }

  /** Adds the steps from the plan to the commit. The result is empty, and complete after those. */
  static PCollection<Void> load(
      PCollection<JobStart> start, JobHandle handle, @Nullable JobPlan launchersPlan) {
    Job job = handle.steps().job();
    PCollection<JobPlan> plan = start.apply(new PlanSlices(handle, launchersPlan));
    PCollection<GatherResults.Results<JobPlan, StagedSplit>> staged =
        plan.apply(new ReadSlices(handle));
    if (job.flow().needsWholeSlices()) {
      staged = staged.apply(new RunWholeSql(handle));
    }
    return commit(staged, handle);
  }

  /** Applies the steps that publish what is staged, and then move the watermark. */
  public static PCollection<Void> commit(
      PCollection<GatherResults.Results<JobPlan, StagedSplit>> staged, JobHandle handle) {
    Job job = handle.steps().job();
    PCollection<CommitProgress> progress = staged.apply(new RecordIntent(handle));
    for (FlowOutput output : job.flow().outputs()) {
      if (job.hasPrepareTasks(output)) {
        progress = progress.apply(new PrepareSink(handle, output));
      }
      progress = progress.apply(new PublishSink(handle, output));
    }
    return progress.apply(new CommitWatermark(handle));
  }
}
