package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.spi.RowCounts;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;

/** The last step of a job: replaces the intent with the new watermark, and reports the result. */
final class CommitWatermark extends PTransform<PCollection<CommitProgress>, PCollection<Void>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  CommitWatermark(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<Void> expand(PCollection<CommitProgress> progress) {
    return progress.apply(ParDo.of(new Fn(job)));
  }

  static final class Fn extends JobStepDoFn<CommitProgress, Void> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(@Element CommitProgress progress) {
      JobReport report =
          WorkerFunction.call(progress, published -> steps().commitWatermark(published));
      RowCounts total = report.writes().values().stream().reduce(RowCounts.NONE, RowCounts::plus);
      count("rows_written", total.inserted() + total.updated());
      count("slices_committed", report.slices());
      end(report);
    }
  }
}
