package dev.tidemark.pipelines.transform;

import dev.tidemark.core.problem.CountedWarning;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.JobReport;
import java.io.Serializable;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/** A step of one job. It does all its reading and writing inside a {@link WorkerFunction}. */
abstract class JobFn<I, O> extends DoFn<I, O> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  JobFn(JobHandle job) {
    this.job = job;
  }

  final Job job() {
    return job.get();
  }

  /** Adds to a counter in the runner's console. */
  static void count(String name, long more) {
    Metrics.counter("tidemark", name).inc(more);
  }

  /** Runs a step that has no later one to hand its failure to, and so ends the job with it. */
  final <A, T> Optional<T> ending(A input, WorkerFunction<A, Optional<T>> step) {
    StepResult<T> result =
        WorkerFunction.call(
            input,
            given -> {
              try {
                job().site().requireShared();
                return new StepResult<T>(step.apply(given).orElse(null), null);
              } catch (RuntimeException e) {
                return new StepResult<T>(null, JobFailure.of(e));
              }
            });
    if (result.failure() != null) {
      end(JobReport.failed(result.failure()));
    }
    return Optional.ofNullable(result.output());
  }

  private record StepResult<T>(@Nullable T output, @Nullable JobFailure failure)
      implements Serializable {}

  /**
   * Leaves the report for the launcher. A failure is thrown only if no launcher would hear of it,
   * because a runner would just repeat a step whose own retries are spent.
   */
  final void end(JobReport report) {
    JobFailure failure = report.failure();
    count("failures", failure == null ? 0 : 1);
    if (job().site().attached() && WorkerFunction.call(report, this::tellLauncher)) {
      return;
    }
    Stream.concat(report.warnings().stream(), CountedWarning.sum(report.remarks()).stream())
        .forEach(
            warning ->
                System.getLogger(JobFn.class.getName())
                    .log(System.Logger.Level.WARNING, warning.toString()));
    if (failure != null) {
      throw new TidemarkException(failure.problem());
    }
  }

  /** Returns false if the state store refused a report that holds a failure of its own. */
  private boolean tellLauncher(JobReport report) {
    try {
      job().notes().report(report);
      return true;
    } catch (TidemarkException e) {
      if (report.failure() == null) {
        throw e;
      }
      return false;
    }
  }
}
