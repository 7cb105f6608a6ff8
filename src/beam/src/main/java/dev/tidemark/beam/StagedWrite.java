package dev.tidemark.beam;

import dev.tidemark.engine.read.StagedSplit;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;

/**
 * Rows that are staged for a target, where readers cannot see them yet. Give it to {@link
 * TidemarkIO#commit}. A pipeline with a write that is in no commit refuses to run.
 */
public final class StagedWrite implements POutput {
  private final PCollection<StagedSplit> receipts;
  private final PipelineLoads.Target target;

  StagedWrite(PCollection<StagedSplit> receipts, PipelineLoads.Target target) {
    this.receipts = receipts;
    this.target = target;
  }

  PCollection<StagedSplit> receipts() {
    return receipts;
  }

  PipelineLoads.Target target() {
    return target;
  }

  @Override
  public Pipeline getPipeline() {
    return receipts.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return receipts.expand();
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {
    // The receipts already have their coder.
  }
}
