package dev.tidemark.io;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads batches in Tidemark's own file format: a version, then each batch's row count
 * and vectors, then a zero and a checksum.
 */
public final class BatchFile {
  private static final int FORMAT = 1;
  private static final int BUFFER_BYTES = 1 << 16;

  private BatchFile() {}

  public static BatchEncoder encoder(OutputStream file) throws IOException {
    CRC32 checksum = new CRC32();
    DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER_BYTES));
    out.writeInt(FORMAT);
    return new BatchEncoder() {
      @Override
      public void write(Batch batch) throws IOException {
        writeBatch(batch, out);
      }

      @Override
      public void finish() throws IOException {
        out.writeInt(0);
        out.flush();
        out.writeLong(checksum.getValue());
        out.flush();
      }
    };
  }

  /** Writes one batch's row count and vectors. */
  public static void writeBatch(Batch batch, DataOutputStream out) throws IOException {
    out.writeInt(batch.rows());
    for (int i = 0; i < batch.schema().size(); i++) {
      ByteBuffer bytes = ByteBuffer.allocate(VectorCodec.sizeOf(batch.vector(i)));
      VectorCodec.put(batch.vector(i), 0, batch.rows(), bytes);
      out.writeInt(bytes.position());
      out.write(bytes.array(), 0, bytes.position());
    }
  }

  /** Replaces a batch's rows with those that follow a row count. */
  public static void readBatch(DataInputStream in, int rows, Batch batch) throws IOException {
    batch.clear();
    for (int i = 0; i < batch.schema().size(); i++) {
      VectorCodec.get(ByteBuffer.wrap(in.readNBytes(in.readInt())), rows, batch.vector(i));
    }
  }

  /** Reads a file back. The checksum is tested at its end, so use the rows in a transaction. */
  public static BatchReader read(Path file, Schema schema) {
    try {
      return read(Files.newInputStream(file), file.toString(), schema);
    } catch (IOException e) {
      throw StagedFile.rowsLost(Problem.reason(e));
    }
  }

  /** Adds the sizes of a file's batches to a meter, and reads no value. */
  public static void measure(Path file, int columns, ChunkMeter meter) throws IOException {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      in.seek(Integer.BYTES);
      for (int rows = in.readInt(); rows > 0; rows = in.readInt()) {
        long start = in.getFilePointer();
        for (int i = 0; i < columns; i++) {
          long length = Integer.toUnsignedLong(in.readInt());
          in.seek(in.getFilePointer() + length);
        }
        meter.add(rows, in.getFilePointer() - start);
      }
    }
  }

  /** Reads batches from a stream, and closes the stream when the reader is closed. */
  public static BatchReader read(InputStream stream, String file, Schema schema) {
    return new Decoder(stream, file, schema);
  }

  private static final class Decoder implements BatchReader {
    private final String file;
    private final Batch batch;
    private final CRC32 checksum = new CRC32();
    private final DataInputStream in;
    private boolean started;

    Decoder(InputStream stream, String file, Schema schema) {
      this.file = file;
      batch = new Batch(schema);
      in =
          new DataInputStream(
              new CheckedInputStream(new BufferedInputStream(stream, BUFFER_BYTES), checksum));
    }

    @Override
    public @Nullable Batch next() {
      try {
        if (!started && in.readInt() != FORMAT) {
          throw new IOException("unknown format");
        }
        started = true;
        int rows = in.readInt();
        if (rows == 0) {
          if (checksum.getValue() != in.readLong()) {
            throw new IOException("wrong checksum");
          }
          return null;
        }
        readBatch(in, rows, batch);
        return batch;
      } catch (TidemarkException e) {
        throw e;
      } catch (IOException | RuntimeException e) {
        throw StagedFile.rowsLost(file + " is damaged").because(e);
      }
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
