package dev.tidemark.beam;

import dev.tidemark.io.BatchFile;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/**
 * Encodes batches as <em>chunks</em>, which are the elements between Tidemark's own steps. Two
 * chunks that are joined end to end are a chunk too.
 *
 * <p>Flink encodes every element after a step with two outputs, and before a step with a side
 * input. Beam's coder for rows is slower than reading them from a database, so rows exist only in
 * the steps next to the user's own, which a runner can fuse with those.
 */
final class ChunkCodec {
  private ChunkCodec() {}

  static byte[] encode(Batch batch) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream((int) batch.bytes());
    try {
      BatchFile.writeBatch(batch, new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Each batch is valid only during its call of the consumer. */
  static void decode(byte[] chunk, Schema columns, Consumer<Batch> consumer) {
    Batch batch = new Batch(columns);
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(chunk))) {
      while (in.available() > 0) {
        BatchFile.readBatch(in, in.readInt(), batch);
        consumer.accept(batch);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
