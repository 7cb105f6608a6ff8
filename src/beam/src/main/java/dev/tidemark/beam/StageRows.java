package dev.tidemark.beam;

import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Stages rows for one sink, and emits a receipt for each writer. Only the receipts of the bundles
 * that the runner has kept reach the commit, so a bundle that is retried is published once.
 *
 * <p>A bundle gets a writer of its own once it fills a batch. The rows of smaller bundles are
 * shuffled to a few writers, so that a runner with many small bundles does not make as many files.
 */
final class StageRows {
  private static final int SHARDS_FOR_SMALL_BUNDLES = 4;

  record Destination(PCollectionView<JobPlans> plans, String key, Schema columns)
      implements Serializable {}

  private StageRows() {}

  static StagedWrite apply(PCollection<Row> rows, EntitySettings settings, int shards) {
    requireBoundedRows(rows, settings);
    Schema columns = BeamSchemas.fromBeam(rows.getSchema(), settings);
    ExternalFlows project = settings.project().externalFlows();
    ExternalFlows.Target spec = project.target(settings.key(), settings.given(), columns);
    requireKeys(spec.write(), columns, settings);
    PipelineLoads.Target target = new PipelineLoads.Target(project, settings, spec, rows);
    PipelineLoads loads = PipelineLoads.of(rows.getPipeline());
    loads.add(target);

    PCollectionView<JobPlans> plans = loads.plans();
    Destination sink = new Destination(plans, target.key(), columns);
    StageBundles first = new StageBundles(sink, shards);
    PCollectionTuple staged =
        inGlobalWindow(rows)
            .apply("ToChunks", ParDo.of(new RowsToChunks(target.key(), columns)))
            .apply(
                "StageBundles",
                ParDo.of(first)
                    .withSideInputs(plans)
                    .withOutputTags(first.receipts, TupleTagList.of(first.shuffled)));
    SerializableCoder<StagedSplit> coder = SerializableCoder.of(StagedSplit.class);
    PCollection<StagedSplit> ofShards =
        staged
            .get(first.shuffled)
            .setCoder(ShuffleChunks.CODER)
            .apply(new ShuffleChunks())
            .apply("StageShards", ParDo.of(new StageShard(sink)).withSideInputs(plans))
            .setCoder(coder);
    PCollection<StagedSplit> all =
        PCollectionList.of(staged.get(first.receipts).setCoder(coder))
            .and(ofShards)
            .apply(Flatten.pCollections());
    return new StagedWrite(all, target);
  }

  static <T> PCollection<T> inGlobalWindow(PCollection<T> input) {
    return input.getWindowingStrategy().equals(WindowingStrategy.globalDefault())
        ? input
        : input.apply(
            Window.<T>into(new GlobalWindows())
                .triggering(DefaultTrigger.of())
                .discardingFiredPanes());
  }

  private static void requireBoundedRows(PCollection<Row> rows, EntitySettings settings) {
    if (rows.isBounded() != PCollection.IsBounded.BOUNDED) {
      throw settings.error(
          ErrorCode.ILLEGAL_PAIR,
          "the rows for " + settings.key() + " are unbounded, so they could never be committed",
          "read a bounded part of the source in each run");
    }
    if (!rows.hasSchema()) {
      throw settings.error(
          ErrorCode.BAD_VALUE,
          "the rows for " + settings.key() + " have no schema",
          "call setRowSchema() on the collection");
    }
  }

  private static void requireKeys(WriteSpec write, Schema columns, EntitySettings settings) {
    if (write.strategy().isKeyed() && !write.options().has(WriteSpec.KEYS)) {
      throw settings.error(
          ErrorCode.BAD_KEY,
          "the merge into " + settings.key() + " has no key",
          "call withKeys() with the fields that tell its rows apart");
    }
    Stream.of(WriteSpec.KEYS, WriteSpec.ORDER_BY)
        .flatMap(option -> write.options().find(option).stream().flatMap(List::stream))
        .forEach(name -> columns.require(name, "the schema of the rows", write.place()));
  }

  static final class StageBundles extends DoFn<byte[], StagedSplit> {
    private static final long serialVersionUID = 1;

    private final TupleTag<StagedSplit> receipts = new TupleTag<>();
    private final TupleTag<KV<Integer, byte[]>> shuffled = new TupleTag<>();
    private final Destination sink;
    private final int shards;
    private transient @Nullable ChunkStager stager;

    /** With 0 {@code shards}, only the rows of small bundles are shuffled. */
    StageBundles(Destination sink, int shards) {
      this.sink = sink;
      this.shards = shards;
    }

    @StartBundle
    public void start() {
      close();
    }

    @ProcessElement
    public void process(ProcessContext context) {
      JobPlans.Planned planned = context.sideInput(sink.plans()).writing(sink.key()).orElse(null);
      if (planned == null) {
        return;
      }
      // A run with nothing new has no stage yet, and two writers must not create it at once.
      int writers = planned.plan().keepsPosition() ? 1 : shards;
      if (writers == 0) {
        stager = stager == null ? new ChunkStager(planned, sink.key(), sink.columns()) : stager;
        stager.add(context.element());
      } else {
        ChunkCodec.decode(
            context.element(),
            sink.columns(),
            rows ->
                ShuffleChunks.divide(rows, writers)
                    .forEach(part -> context.output(shuffled, part)));
      }
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      org.joda.time.Instant time = GlobalWindow.INSTANCE.maxTimestamp();
      if (stager != null && stager.isOpen()) {
        context.output(receipts, stager.finish(), time, GlobalWindow.INSTANCE);
      } else if (stager != null) {
        ShuffleChunks.divide(stager.held(), SHARDS_FOR_SMALL_BUNDLES)
            .forEach(part -> context.output(shuffled, part, time, GlobalWindow.INSTANCE));
      }
      close();
    }

    @Teardown
    public void close() {
      if (stager != null) {
        stager.close();
        stager = null;
      }
    }
  }

  static final class StageShard extends DoFn<KV<Integer, Iterable<byte[]>>, StagedSplit> {
    private static final long serialVersionUID = 1;

    private final Destination sink;

    StageShard(Destination sink) {
      this.sink = sink;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      JobPlans.Planned planned = context.sideInput(sink.plans()).writing(sink.key()).orElseThrow();
      try (ChunkStager stager = new ChunkStager(planned, sink.key(), sink.columns())) {
        context.element().getValue().forEach(stager::add);
        context.output(stager.finish());
      }
    }
  }
}
