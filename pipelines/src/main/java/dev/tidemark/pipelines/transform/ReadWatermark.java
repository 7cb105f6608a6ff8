package dev.tidemark.pipelines.transform;

import dev.tidemark.state.EntityState;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/** Reads the flow's records from the state store, as one element. */
final class ReadWatermark extends PTransform<PBegin, PCollection<ReadWatermark.Records>> {
  private static final long serialVersionUID = 1;
  private final JobHandle job;

  /** One for each of the flow's keys. */
  record Records(List<EntityState> states) implements Serializable {}

  ReadWatermark(JobHandle job) {
    this.job = job;
  }

  @Override
  public PCollection<Records> expand(PBegin begin) {
    return begin
        .apply(Impulse.create())
        .apply(ParDo.of(new Fn(job)))
        .setCoder(SerializableCoder.of(Records.class));
  }

  static final class Fn extends JobStepDoFn<byte[], Records> {
    private static final long serialVersionUID = 1;

    Fn(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(OutputReceiver<Records> out) {
      callOrEndJob("", nothing -> steps().readWatermark()).map(Records::new).ifPresent(out::output);
    }
  }
}
