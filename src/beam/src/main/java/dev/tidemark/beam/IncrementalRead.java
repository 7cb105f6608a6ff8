package dev.tidemark.beam;

import dev.tidemark.engine.read.StagedSplit;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;

/**
 * The new rows of a source, and the watermark that a commit will move past them.
 *
 * <pre>{@code
 * IncrementalRead orders = pipeline.apply(TidemarkIO.read(shop, "app", "orders").withCursor("id"));
 * StagedWrite copy = orders.rows().apply(TidemarkIO.append(shop, "lake", "orders"));
 * orders.apply(TidemarkIO.commit(copy));
 * }</pre>
 *
 * <p>A read in full has no watermark, and so needs no commit.
 */
public final class IncrementalRead implements PInput, POutput {
  private final PCollection<Row> rows;
  private final TupleTag<Row> rowsTag = new TupleTag<>();
  private final PCollection<StagedSplit> splits;
  private final TupleTag<StagedSplit> splitsTag = new TupleTag<>();
  private final PipelineLoads.Source source;

  IncrementalRead(
      PCollection<Row> rows, PCollection<StagedSplit> splits, PipelineLoads.Source source) {
    this.rows = rows;
    this.splits = splits;
    this.source = source;
  }

  /** The rows, in the global window. Every field of their schema is nullable. */
  public PCollection<Row> rows() {
    return rows;
  }

  /** Publishes the commit's writes, and then moves the watermark. */
  public PCollection<Void> apply(TidemarkIO.Commit commit) {
    return apply("TidemarkIO.commit(" + source.key() + ")", commit);
  }

  /** The same, with a name for the transform. */
  public PCollection<Void> apply(String name, TidemarkIO.Commit commit) {
    return Pipeline.applyTransform(name, this, commit);
  }

  /**
   * Whether the run has loaded all the rows that there were. If not, as after one window of a
   * backfill, build the pipeline and run it again.
   *
   * @throws dev.tidemark.spi.problem.TidemarkException if the commit has not succeeded
   */
  public boolean isCaughtUp() {
    return PipelineLoads.of(getPipeline()).loadOf(source).isCaughtUp();
  }

  PCollection<StagedSplit> splits() {
    return splits;
  }

  PipelineLoads.Source source() {
    return source;
  }

  @Override
  public Pipeline getPipeline() {
    return rows.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return Map.of(rowsTag, rows, splitsTag, splits);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {
    // Both collections already have their coders.
  }
}
