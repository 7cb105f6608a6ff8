package dev.tidemark.beam;

import dev.tidemark.engine.cursor.RowHasher;
import dev.tidemark.pipelines.transform.GatherResults;
import dev.tidemark.spi.batch.Batch;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Groups {@linkplain ChunkCodec chunks} by their writer's number. */
final class ShuffleChunks
    extends PTransform<
        PCollection<KV<Integer, byte[]>>, PCollection<KV<Integer, Iterable<byte[]>>>> {
  static final Coder<KV<Integer, byte[]>> CODER = KvCoder.of(VarIntCoder.of(), ByteArrayCoder.of());

  private static final long serialVersionUID = 1;
  private static final int GROUPS_PER_WRITER = 128;

  /**
   * Makes a chunk for each writer. A row's writer depends only on the row, because Spark may repeat
   * a bundle after some of the writers have finished.
   */
  static List<KV<Integer, byte[]>> divide(Batch rows, int writers) {
    RowHasher hasher = new RowHasher(rows.schema(), rows.schema().names());
    Map<Integer, Batch> parts = new HashMap<>();
    for (int row = 0; row < rows.rows(); row++) {
      int writer = Math.floorMod(hasher.hash(rows, row).hashCode(), writers);
      parts.computeIfAbsent(writer, absent -> new Batch(rows.schema())).addRow(rows, row);
    }
    return parts.entrySet().stream()
        .map(part -> KV.of(part.getKey(), ChunkCodec.encode(part.getValue())))
        .toList();
  }

  /**
   * The direct runner copies all that a key has for each bundle that adds to it, and after a
   * shuffle it can have a bundle for every row. So there, the chunks are first joined in groups.
   */
  @Override
  public PCollection<KV<Integer, Iterable<byte[]>>> expand(PCollection<KV<Integer, byte[]>> input) {
    PCollection<KV<Integer, byte[]>> chunks = input;
    if (GatherResults.isOnDirectRunner(chunks)) {
      chunks =
          chunks
              .apply(ParDo.of(new Spread()))
              .setCoder(CODER)
              .apply("GroupChunks", GroupByKey.create())
              .apply(ParDo.of(new Join()))
              .setCoder(CODER);
    }
    return chunks.apply(GroupByKey.create());
  }

  static final class Spread extends DoFn<KV<Integer, byte[]>, KV<Integer, byte[]>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      int group = ThreadLocalRandom.current().nextInt(GROUPS_PER_WRITER);
      KV<Integer, byte[]> chunk = context.element();
      context.output(KV.of(chunk.getKey() * GROUPS_PER_WRITER + group, chunk.getValue()));
    }
  }

  static final class Join extends DoFn<KV<Integer, Iterable<byte[]>>, KV<Integer, byte[]>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      context.element().getValue().forEach(joined::writeBytes);
      context.output(KV.of(context.element().getKey() / GROUPS_PER_WRITER, joined.toByteArray()));
    }
  }
}
