package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.run.JobStart;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/** Reads the flow's records from the state store, as one element. */
final class ReadWatermark extends PTransform<PBegin, PCollection<JobStart>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  ReadWatermark(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<JobStart> expand(PBegin begin) {
    return begin
        .apply(Impulse.create())
        .apply(ParDo.of(new Fn(job)))
        .setCoder(SerializableCoder.of(JobStart.class));
  }

  static final class Fn extends JobStepDoFn<byte[], JobStart> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(OutputReceiver<JobStart> out) {
      callOrEndJob("", nothing -> steps().readWatermark()).ifPresent(out::output);
    }
  }
}
