package dev.tidemark.pipelines.transform;

import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.jspecify.annotations.Nullable;

/**
 * Emits one element after an earlier part of the pipeline has ended, whatever that part emitted.
 */
final class RunAfter extends PTransform<PBegin, PCollection<byte[]>> {
  private static final long serialVersionUID = 1;
  private static final String EARLIER = "earlier";

  private final transient @Nullable PCollection<Void> earlier;

  /** With no earlier part, the element is emitted at once. */
  RunAfter(@Nullable PCollection<Void> earlier) {
    this.earlier = earlier;
  }

  @Override
  public PCollection<byte[]> expand(PBegin begin) {
    PCollection<byte[]> impulse = begin.apply(Impulse.create());
    if (earlier == null) {
      return impulse;
    }
    // The direct runner can wait for ever for a side input that is empty, so this one never is.
    PCollection<Void> ended =
        PCollectionList.of(earlier)
            .and(begin.apply("Marker", Create.of((Void) null).withCoder(VoidCoder.of())))
            .apply(Flatten.pCollections());
    return impulse.apply(
        "Wait", ParDo.of(new Fn()).withSideInput(EARLIER, ended.apply(View.asIterable())));
  }

  static final class Fn extends DoFn<byte[], byte[]> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(
        @Element byte[] impulse,
        @SideInput(EARLIER) Iterable<Void> ended,
        OutputReceiver<byte[]> out) {
      out.output(impulse);
    }
  }
}
