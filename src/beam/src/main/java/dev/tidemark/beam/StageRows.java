package dev.tidemark.beam;

import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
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

  private static final int ROWS_PER_SHUFFLE = 1024;

  record Destination(PCollectionView<JobPlans> plans, String key, Schema columns, Coder<Row> coder)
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
    Destination sink = new Destination(plans, target.key(), columns, rows.getCoder());
    StageBundles first = new StageBundles(sink, shards);
    PCollectionTuple staged =
        inGlobalWindow(rows)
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

  static final class StageBundles extends DoFn<Row, StagedSplit> {
    private static final long serialVersionUID = 1;

    private final TupleTag<StagedSplit> receipts = new TupleTag<>();
    private final TupleTag<KV<Integer, byte[]>> shuffled = new TupleTag<>();
    private final Destination sink;
    private final int shards;

    /** The rows of this bundle that are neither with a writer nor shuffled yet. */
    private final List<Row> held = new ArrayList<>();

    private transient JobPlans.@Nullable Planned planned;
    private transient @Nullable RowStager stager;
    private transient org.apache.beam.sdk.schemas.@Nullable Schema checkedSchema;
    private boolean hasPlan;
    private int writers;

    /** With 0 {@code shards}, only the rows of small bundles are shuffled. */
    StageBundles(Destination sink, int shards) {
      this.sink = sink;
      this.shards = shards;
    }

    @StartBundle
    public void start() {
      close();
      hasPlan = false;
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      if (!hasPlan) {
        planned = context.sideInput(sink.plans()).writing(sink.key()).orElse(null);
        // A run with nothing new has no stage yet, and two writers must not create it at once.
        writers = planned != null && planned.plan().keepsPosition() ? 1 : shards;
        hasPlan = true;
      }
      if (planned == null) {
        return;
      }
      requireFields(context.element());
      held.add(context.element());
      if (writers == 0) {
        stager = stager == null ? new RowStager(planned, sink.key(), sink.columns()) : stager;
        stager.add(context.element());
        if (stager.isOpen()) {
          held.clear();
        }
      } else if (held.size() == ROWS_PER_SHUFFLE) {
        takeChunks().forEach(chunk -> context.output(shuffled, chunk));
      }
    }

    private List<KV<Integer, byte[]>> takeChunks() throws IOException {
      List<KV<Integer, byte[]>> chunks =
          ShuffleChunks.encode(
              held, sink.coder(), writers == 0 ? SHARDS_FOR_SMALL_BUNDLES : writers);
      held.clear();
      return chunks;
    }

    /** Between fused steps, nothing in Beam checks that a row has its collection's schema. */
    @SuppressWarnings("ReferenceEquality")
    private void requireFields(Row row) {
      if (row.getSchema() != checkedSchema
          && !row.getSchema().getFieldNames().equals(sink.columns().names())) {
        throw new TidemarkException(
            ErrorCode.SCHEMA_CHANGED,
            "a row for "
                + sink.key()
                + " has the fields "
                + row.getSchema().getFieldNames()
                + ", but its collection has "
                + sink.columns().names(),
            "build each row with the schema that setRowSchema() was given");
      }
      checkedSchema = row.getSchema();
    }

    @FinishBundle
    public void finish(FinishBundleContext context) throws IOException {
      org.joda.time.Instant time = GlobalWindow.INSTANCE.maxTimestamp();
      if (stager != null && stager.isOpen()) {
        context.output(receipts, stager.finish(), time, GlobalWindow.INSTANCE);
      }
      takeChunks().forEach(chunk -> context.output(shuffled, chunk, time, GlobalWindow.INSTANCE));
      close();
    }

    @Teardown
    public void close() {
      held.clear();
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
    public void process(ProcessContext context) throws IOException {
      JobPlans.Planned planned = context.sideInput(sink.plans()).writing(sink.key()).orElseThrow();
      try (RowStager stager = new RowStager(planned, sink.key(), sink.columns())) {
        for (byte[] chunk : context.element().getValue()) {
          ShuffleChunks.decode(chunk, sink.coder(), stager::add);
        }
        context.output(stager.finish());
      }
    }
  }
}
