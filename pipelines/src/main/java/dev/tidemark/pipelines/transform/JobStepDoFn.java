package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.run.JobSteps;
import java.io.Serializable;
import java.util.Optional;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/** The base class of a job's steps. All reads and writes go through a {@link WorkerFunction}. */
abstract class JobStepDoFn<I, O> extends DoFn<I, O> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  JobStepDoFn(JobHandle job) {
    this.job = job;
  }

  final JobSteps steps() {
    return job.steps();
  }

  /** Adds to a counter in the runner's console. */
  static void count(String name, long more) {
    Metrics.counter("tidemark", name).inc(more);
  }

  /** Runs a step whose failure no later step can handle. A failure ends the job with a report. */
  final <A, T> Optional<T> callOrEndJob(A input, WorkerFunction<A, Optional<T>> step) {
    StepResult<T> result = WorkerFunction.call(input, given -> attempt(given, step));
    if (result.failure() != null) {
      end(JobReport.failed(result.failure()));
    }
    return Optional.ofNullable(result.output());
  }

  private <A, T> StepResult<T> attempt(A input, WorkerFunction<A, Optional<T>> step) {
    try {
      steps().job().environment().requireMounts();
      return new StepResult<>(step.apply(input).orElse(null), null);
    } catch (RuntimeException e) {
      return new StepResult<>(null, JobFailure.of(e));
    }
  }

  private record StepResult<T>(@Nullable T output, @Nullable JobFailure failure)
      implements Serializable {}

  /** Ends the job with its report. */
  final void end(JobReport report) {
    count("failures", report.failure() == null ? 0 : 1);
    WorkerFunction.call(
        report,
        given -> {
          steps().report(given);
          return true;
        });
  }
}
