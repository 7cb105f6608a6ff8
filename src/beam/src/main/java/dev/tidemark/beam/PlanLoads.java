package dev.tidemark.beam;

import dev.tidemark.engine.run.ExternalLoad;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollectionView;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a pipeline, which recovers and plans every load. The plans are a side input,
 * because a runner computes that only once, and all the steps must work from the same plan.
 */
final class PlanLoads extends PTransform<PBegin, PCollectionView<JobPlans>> {
  private static final long serialVersionUID = 1;

  private final transient PipelineLoads loads;

  PlanLoads(PipelineLoads loads) {
    super("TidemarkIO.Plan");
    this.loads = loads;
  }

  @Override
  public PCollectionView<JobPlans> expand(PBegin begin) {
    return begin
        .apply(Impulse.create())
        .apply(ParDo.of(new Fn(loads.byKey())))
        .setCoder(SerializableCoder.of(JobPlans.class))
        .apply(View.asSingleton());
  }

  /** Beam calls this when the pipeline is complete, before the job starts. */
  @Override
  public void validate(@Nullable PipelineOptions options) {
    loads.requireCommits();
  }

  static final class Fn extends DoFn<byte[], JobPlans> {
    private static final long serialVersionUID = 1;

    /** Later transforms add to this map. A runner serializes it only when the pipeline is run. */
    private final Map<String, ExternalLoad> loads;

    Fn(Map<String, ExternalLoad> loads) {
      this.loads = loads;
    }

    @ProcessElement
    public void process(OutputReceiver<JobPlans> out) {
      List<JobPlans.Planned> plans = new ArrayList<>();
      for (ExternalLoad load : loads.values()) {
        load.begin().ifPresent(plan -> plans.add(new JobPlans.Planned(load, plan)));
      }
      out.output(new JobPlans(plans));
    }
  }
}
