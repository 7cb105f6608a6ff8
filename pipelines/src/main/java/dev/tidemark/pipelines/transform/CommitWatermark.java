package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.job.JobReport;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PDone;

/** Swaps the intent for the new watermark, last of all, and reports what came of the job. */
final class CommitWatermark extends PTransform<PCollection<CommitProgress>, PDone> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  CommitWatermark(JobHandle job) {
    this.job = job;
  }

  @Override
  public PDone expand(PCollection<CommitProgress> outcome) {
    outcome.apply(ParDo.of(new Fn(job)));
    return PDone.in(outcome.getPipeline());
  }

  static final class Fn extends JobFn<CommitProgress, Void> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(@Element CommitProgress outcome) {
      JobReport report =
          WorkerFunction.call(outcome, published -> steps().commitWatermark(published));
      count(
          "rows_written",
          report.writes().values().stream()
              .mapToLong(counts -> counts.inserted() + counts.updated())
              .sum());
      count("slices_committed", report.slices());
      end(report);
    }
  }
}
