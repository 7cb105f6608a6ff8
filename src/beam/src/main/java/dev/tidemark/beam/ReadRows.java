package dev.tidemark.beam;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.ReadLanes;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.batch.Batch;
import java.util.List;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/**
 * Reads a plan's splits as {@linkplain ChunkCodec chunks}. Its restriction is a range of {@link
 * ReadLanes}, so that no more splits run at once than {@code max_concurrency} allows. Each lane has
 * a fixed share of the splits, because a split that two lanes claimed would give its rows twice.
 */
@DoFn.BoundedPerElement
final class ReadRows extends DoFn<JobPlans.Planned, byte[]> {
  private static final long serialVersionUID = 1;

  private final TupleTag<byte[]> chunksTag = new TupleTag<>();
  private final TupleTag<StagedSplit> splitsTag = new TupleTag<>();

  private ReadRows() {}

  static IncrementalRead apply(PBegin begin, EntitySettings settings) {
    ExternalFlows project = settings.project().externalFlows();
    ExternalFlows.Source spec = project.source(settings.key(), settings.given());
    PipelineLoads.Source source =
        new PipelineLoads.Source(project, spec, project.withoutCommit(spec, null).describe());
    ReadRows fn = new ReadRows();
    PCollectionTuple outputs =
        EmitPlan.apply(begin.getPipeline(), source.key())
            .apply(
                "Read", ParDo.of(fn).withOutputTags(fn.chunksTag, TupleTagList.of(fn.splitsTag)));
    Schema fields = BeamSchemas.toBeam(source.columns());
    PCollection<Row> rows =
        outputs
            .get(fn.chunksTag)
            .setCoder(ByteArrayCoder.of())
            .apply("ToRows", ParDo.of(new ChunksToRows(source.columns(), fields)))
            .setRowSchema(fields);
    PCollection<StagedSplit> splits =
        outputs.get(fn.splitsTag).setCoder(SerializableCoder.of(StagedSplit.class));
    IncrementalRead read = new IncrementalRead(rows, splits, source);
    PipelineLoads.of(begin.getPipeline()).add(read);
    return read;
  }

  private static int lanesOf(JobPlans.Planned planned) {
    return ReadLanes.of(planned.plan(), planned.load().job().workers()).lanes();
  }

  @GetInitialRestriction
  public OffsetRange allLanes(@Element JobPlans.Planned planned) {
    return new OffsetRange(0, lanesOf(planned));
  }

  @SplitRestriction
  public void divide(@Restriction OffsetRange lanes, OutputReceiver<OffsetRange> parts) {
    lanes.split(1, 1).forEach(parts::output);
  }

  @ProcessElement
  public void process(
      @Element JobPlans.Planned planned,
      RestrictionTracker<OffsetRange, Long> tracker,
      MultiOutputReceiver out) {
    List<JobPlan.Split> splits = planned.plan().splits();
    OutputReceiver<byte[]> chunks = out.get(chunksTag);
    for (long lane = tracker.currentRestriction().getFrom(); tracker.tryClaim(lane); lane++) {
      for (int split = (int) lane; split < splits.size(); split += lanesOf(planned)) {
        StagedSplit result =
            planned.load().read(planned.plan(), splits.get(split), batch -> emit(batch, chunks));
        out.get(splitsTag).output(result);
      }
    }
  }

  private static void emit(Batch batch, OutputReceiver<byte[]> out) {
    if (batch.rows() > 0) {
      out.output(ChunkCodec.encode(batch));
    }
    Metrics.counter("tidemark", "rows_read").inc(batch.rows());
  }
}
