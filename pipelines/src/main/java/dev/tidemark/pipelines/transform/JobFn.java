package dev.tidemark.pipelines.transform;

import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.job.Failure;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.Report;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.DoFn;

/** A step of one job. */
abstract class JobFn<I, O> extends DoFn<I, O> {
  private static final long serialVersionUID = 1;
  private final PackedJob job;

  JobFn(PackedJob job) {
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
  final <T> Optional<T> ending(Supplier<Optional<T>> step) {
    try {
      job().site().requireShared();
      return step.get();
    } catch (RuntimeException e) {
      end(Report.failed(Failure.of(e)));
      return Optional.empty();
    }
  }

  /**
   * Leaves the report for the launcher. A failure is thrown only if no launcher would hear of it,
   * because a runner would just repeat a step whose own retries are spent.
   */
  final void end(Report report) {
    Failure failure = report.failure();
    count("failures", failure == null ? 0 : 1);
    try {
      if (job().site().attached()) {
        job().notes().report(report);
        return;
      }
    } catch (TidemarkException e) {
      if (failure == null) {
        throw e;
      }
    }
    Stream.concat(report.warnings().stream(), Remark.sum(report.remarks()).stream())
        .forEach(
            warning ->
                System.getLogger(JobFn.class.getName())
                    .log(System.Logger.Level.WARNING, warning.toString()));
    if (failure != null) {
      throw new TidemarkException(failure.problem());
    }
  }
}
