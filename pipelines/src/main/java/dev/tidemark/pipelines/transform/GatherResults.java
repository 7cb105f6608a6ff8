package dev.tidemark.pipelines.transform;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a parallel step to end, and emits one element with that step's input and all its
 * results.
 *
 * <p>The step must pass its own input on. If the input came here by a second path, each such pair
 * of paths would double the time that Flink needs to compile the pipeline, and a detached job has
 * hundreds.
 */
public final class GatherResults<I extends Serializable, R extends Serializable>
    extends PTransform<
        PCollection<GatherResults.Part<I, R>>, PCollection<GatherResults.Results<I, R>>> {
  private static final long serialVersionUID = 1;

  /**
   * A splittable DoFn may emit only after a claim, so its range has this position for its input.
   */
  static final long INPUT_POSITION = -1;

  /** Either the input of a parallel step, or one of its results. */
  public record Part<I, R>(@Nullable I input, @Nullable R result) implements Serializable {
    public static <I, R> Part<I, R> ofInput(I input) {
      return new Part<>(input, null);
    }

    public static <I, R> Part<I, R> ofResult(R result) {
      return new Part<>(null, result);
    }
  }

  /** A parallel step's input, with all its results. */
  public record Results<I, R>(I input, List<R> results) implements Serializable {}

  public static <I, R> Coder<Part<I, R>> partCoder() {
    return SerializableCoder.of(new TypeDescriptor<Part<I, R>>() {});
  }

  public static <I, R> Coder<Results<I, R>> resultsCoder() {
    return SerializableCoder.of(new TypeDescriptor<Results<I, R>>() {});
  }

  @Override
  public PCollection<Results<I, R>> expand(PCollection<Part<I, R>> parts) {
    // The direct runner can wait for ever for a side input that is empty. Flink would sort a group
    // in its managed memory, of which each of a detached job's many steps gets very little.
    if (isOnDirectRunner(parts)) {
      return parts
          .apply(WithKeys.of(0))
          .setCoder(KvCoder.of(VarIntCoder.of(), parts.getCoder()))
          .apply(GroupByKey.create())
          .apply(ParDo.of(new FromGroup<I, R>()))
          .setCoder(resultsCoder());
    }
    PCollectionView<Iterable<Part<I, R>>> all = parts.apply(View.asIterable());
    return parts
        .getPipeline()
        .apply(Impulse.create())
        .apply(ParDo.of(new FromSideInput<>(all)).withSideInputs(all))
        .setCoder(resultsCoder());
  }

  public static boolean isOnDirectRunner(PCollection<?> collection) {
    return collection.getPipeline().getOptions().getRunner().getSimpleName().equals("DirectRunner");
  }

  /** Empty if the parallel step had no input. */
  private static <I, R> Optional<Results<I, R>> combine(Iterable<Part<I, R>> parts) {
    List<I> inputs = new ArrayList<>();
    List<R> results = new ArrayList<>();
    for (Part<I, R> part : parts) {
      Optional.ofNullable(part.input()).ifPresent(inputs::add);
      Optional.ofNullable(part.result()).ifPresent(results::add);
    }
    return inputs.stream().findFirst().map(input -> new Results<>(input, results));
  }

  static final class FromGroup<I, R>
      extends DoFn<KV<Integer, Iterable<Part<I, R>>>, Results<I, R>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      combine(context.element().getValue()).ifPresent(context::output);
    }
  }

  static final class FromSideInput<I, R> extends DoFn<byte[], Results<I, R>> {
    private static final long serialVersionUID = 1;

    private final PCollectionView<Iterable<Part<I, R>>> parts;

    FromSideInput(PCollectionView<Iterable<Part<I, R>>> parts) {
      this.parts = parts;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      combine(context.sideInput(parts)).ifPresent(context::output);
    }
  }
}
