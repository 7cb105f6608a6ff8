package dev.tidemark.beam;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;

/** Emits the plan of one load from the side input, unless that load has already committed. */
final class EmitPlan extends DoFn<byte[], JobPlans.Planned> {
  private static final long serialVersionUID = 1;

  private final PCollectionView<JobPlans> plans;
  private final String mainKey;

  private EmitPlan(PCollectionView<JobPlans> plans, String mainKey) {
    this.plans = plans;
    this.mainKey = mainKey;
  }

  static PCollection<JobPlans.Planned> apply(Pipeline pipeline, String mainKey) {
    PCollectionView<JobPlans> plans = PipelineLoads.of(pipeline).plans();
    return pipeline
        .apply(Impulse.create())
        .apply("GetPlan", ParDo.of(new EmitPlan(plans, mainKey)).withSideInputs(plans))
        .setCoder(SerializableCoder.of(JobPlans.Planned.class));
  }

  @ProcessElement
  public void process(ProcessContext context) {
    context.sideInput(plans).of(mainKey).ifPresent(context::output);
  }
}
