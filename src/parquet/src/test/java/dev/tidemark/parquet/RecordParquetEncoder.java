package dev.tidemark.parquet;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.beam.sdk.io.parquet.ParquetIO;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Beam's own writer, for comparison. Avro refuses most names and lacks several types, so it is
 * given only positions and physical types, and {@link Footer} puts the real ones in at the end.
 */
final class RecordParquetEncoder implements BatchEncoder {
  private final Schema schema;
  private final org.apache.avro.Schema avro;
  private final ParquetIO.Sink sink;
  private final Tail tail;

  RecordParquetEncoder(Schema schema, CompressionCodecName codec, OutputStream out)
      throws IOException {
    this.schema = schema;
    SchemaBuilder.FieldAssembler<org.apache.avro.Schema> fields =
        SchemaBuilder.record("schema").fields();
    for (int i = 0; i < schema.size(); i++) {
      fields = fields.name("c" + i).type(nullable(schema.get(i).type())).noDefault();
    }
    avro = fields.endRecord();
    tail = new Tail(out);

    sink =
        ParquetIO.sink(avro)
            .withCompressionCodec(codec)
            .withRowGroupSize(ParquetFormat.ROW_GROUP_BYTES)
            .withConfiguration(Map.of("parquet.avro.write-old-list-structure", "false"));
    sink.open(Channels.newChannel(tail));
  }

  private static org.apache.avro.Schema nullable(DataType type) {
    SchemaBuilder.BaseTypeBuilder<org.apache.avro.Schema> optional = SchemaBuilder.nullable();
    if (type.kind() == TypeKind.LIST) {
      return optional.array().items(nullable(type.item()));
    }
    return switch (ParquetFormat.typeOf("c", type).getPrimitiveTypeName()) {
      case BOOLEAN -> optional.booleanType();
      case INT32 -> optional.intType();
      case INT64 -> optional.longType();
      case FLOAT -> optional.floatType();
      case DOUBLE -> optional.doubleType();
      case BINARY -> optional.bytesType();
      default -> optional.type(wide());
    };
  }

  private static org.apache.avro.Schema wide() {
    return org.apache.avro.Schema.createFixed("wide", null, null, ParquetFormat.WIDE_BYTES);
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (int row = 0; row < batch.rows(); row++) {
      GenericRecord values = new GenericData.Record(avro);
      for (int i = 0; i < schema.size(); i++) {
        values.put(i, value(batch.vector(i), row));
      }
      sink.write(values);
    }
  }

  private static @Nullable Object value(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector.type().kind()) {
      case BOOLEAN -> vector.getLong(row) != 0;
      case SMALLINT, INTEGER, DATE -> (int) vector.getLong(row);
      case FLOAT -> (float) vector.getDouble(row);
      case DOUBLE -> vector.getDouble(row);
      case LIST ->
          IntStream.range(0, vector.length(row))
              .mapToObj(i -> value(vector.items(), vector.start(row) + i))
              .toList();
      case UUID, DECIMAL ->
          vector.type().fitsLong()
              ? (Object) vector.getLong(row)
              : new GenericData.Fixed(wide(), vector.getBytes(row));
      default ->
          vector.type().fitsLong()
              ? (Object) vector.getLong(row)
              : ByteBuffer.wrap(vector.getBytes(row));
    };
  }

  @Override
  public void finish() throws IOException {
    ByteArrayOutputStream end = new ByteArrayOutputStream();
    OutputStream file = tail.divert(end);
    sink.flush();
    Footer.rewrite(end.toByteArray(), schema, file);
    file.flush();
  }

  /** Passes bytes on, and is not closed with the writer. */
  private static final class Tail extends FilterOutputStream {
    Tail(OutputStream file) {
      super(new BufferedOutputStream(file, 1 << 18));
    }

    /** Sends what follows elsewhere, and returns where it went before. */
    OutputStream divert(OutputStream elsewhere) {
      OutputStream before = out;
      out = elsewhere;
      return before;
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      out.write(bytes, start, length);
    }
  }
}
