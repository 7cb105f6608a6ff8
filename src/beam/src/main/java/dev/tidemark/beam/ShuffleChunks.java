package dev.tidemark.beam;

import dev.tidemark.pipelines.transform.GatherResults;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.zip.CRC32;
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
import org.apache.beam.sdk.values.Row;

/** Groups <em>chunks</em> by their writer's number. A chunk is some encoded rows, end to end. */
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
  static List<KV<Integer, byte[]>> encode(List<Row> rows, Coder<Row> coder, int writers)
      throws IOException {
    Map<Integer, ByteArrayOutputStream> chunks = new HashMap<>();
    for (Row row : rows) {
      ByteArrayOutputStream encoded = new ByteArrayOutputStream();
      coder.encode(row, encoded);
      CRC32 hash = new CRC32();
      hash.update(encoded.toByteArray());
      int writer = (int) (hash.getValue() % writers);
      encoded.writeTo(chunks.computeIfAbsent(writer, absent -> new ByteArrayOutputStream()));
    }
    return chunks.entrySet().stream()
        .map(chunk -> KV.of(chunk.getKey(), chunk.getValue().toByteArray()))
        .toList();
  }

  static void decode(byte[] chunk, Coder<Row> coder, Consumer<Row> rows) throws IOException {
    for (InputStream in = new ByteArrayInputStream(chunk); in.available() > 0; ) {
      rows.accept(coder.decode(in));
    }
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
