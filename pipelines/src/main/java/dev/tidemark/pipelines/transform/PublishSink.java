package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.flow.FlowOutput;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;

/**
 * Publishes the staged rows of one sink. Sinks publish one after another, so a row that a table
 * rejects is not written to the folders that come after the table.
 */
final class PublishSink
    extends PTransform<PCollection<CommitProgress>, PCollection<CommitProgress>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;
  private final String sink;

  PublishSink(JobHandle job, FlowOutput output) {
    super(nameOf(output));
    this.job = job;
    sink = output.key();
  }

  private static String nameOf(FlowOutput output) {
    String kind =
        switch (output.write().strategy()) {
          case MERGE -> "MergeSink";
          case SCD2 -> "HistorySink";
          case APPEND -> "AppendSink";
          case REPLACE -> "ReplaceSink";
        };
    return kind + " " + output.key();
  }

  @Override
  public PCollection<CommitProgress> expand(PCollection<CommitProgress> progress) {
    return progress.apply(ParDo.of(new Fn(job, sink))).setCoder(progress.getCoder());
  }

  static final class Fn extends JobStepDoFn<CommitProgress, CommitProgress> {
    private static final long serialVersionUID = 1;
    private final String sink;

    Fn(JobHandle job, String sink) {
      super(job);
      this.sink = sink;
    }

    @ProcessElement
    public void process(@Element CommitProgress progress, OutputReceiver<CommitProgress> out) {
      out.output(WorkerFunction.call(progress, pending -> steps().publish(pending, sink)));
    }
  }
}
