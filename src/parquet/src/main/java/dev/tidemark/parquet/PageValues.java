package dev.tidemark.parquet;

import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.Vector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Types;

/** Decodes the values of a page one at a time, each as its PLAIN bytes without a length. */
interface PageValues {
  /** Upper bounds for the size of a delta-encoded length, and for the last block's padding. */
  int LENGTH_BYTES = 6;

  int PADDING_BYTES = 1 << 16;

  byte[] next() throws IOException;

  /** Opens a page that does not use a dictionary. {@code entries} counts NULLs too. */
  static PageValues of(LeafColumn column, Encoding encoding, int entries, InputStream in)
      throws IOException {
    if (encoding == Encoding.PLAIN && column.type() != Type.BOOLEAN) {
      boolean hasLength = column.type() == Type.BYTE_ARRAY;
      return () -> read(in, hasLength ? BytesUtils.readIntLittleEndian(in) : column.width());
    }
    if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY || encoding == Encoding.DELTA_BYTE_ARRAY) {
      return ofDeltas(encoding == Encoding.DELTA_BYTE_ARRAY, entries, in);
    }
    return ofLibrary(column, encoding, entries, in);
  }

  private static byte[] read(InputStream in, int length) throws IOException {
    if (length > Vector.MAX_VALUE_BYTES) {
      throw LargeValueErrors.pastLimit(length);
    }
    return ChunkPages.read(in, length);
  }

  /** All the lengths come first, and then all the bytes. */
  private static PageValues ofDeltas(boolean sharesPrefixes, int entries, InputStream in)
      throws IOException {
    ByteBufferInputStream head =
        ByteBufferInputStream.wrap(
            ByteBuffer.wrap(
                in.readNBytes(Math.toIntExact(2L * entries * LENGTH_BYTES + PADDING_BYTES))));
    ValuesReader prefixes = new DeltaBinaryPackingValuesReader();
    ValuesReader lengths = new DeltaBinaryPackingValuesReader();
    if (sharesPrefixes) {
      prefixes.initFromPage(entries, head);
    }
    lengths.initFromPage(entries, head);
    InputStream bytes =
        new SequenceInputStream(new ByteArrayInputStream(head.readNBytes(head.available())), in);
    if (!sharesPrefixes) {
      return () -> read(bytes, lengths.readInteger());
    }
    return new PageValues() {
      private byte[] last = new byte[0];

      @Override
      public byte[] next() throws IOException {
        int shared = prefixes.readInteger();
        if (shared < 0 || shared > last.length) {
          throw new IOException("a page is damaged");
        }
        byte[] rest = read(bytes, lengths.readInteger());
        last = Arrays.copyOf(last, shared + rest.length);
        System.arraycopy(rest, 0, last, shared, rest.length);
        return last;
      }
    };
  }

  /** The other encodings are for fixed-size values, so parquet-java may hold the whole page. */
  private static PageValues ofLibrary(
      LeafColumn column, Encoding encoding, int entries, InputStream in) throws IOException {
    PrimitiveType type =
        Types.required(new ParquetMetadataConverter().getPrimitive(column.type()))
            .length(column.element().getType_length())
            .named("value");
    ValuesReader values =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(
                new ColumnDescriptor(new String[] {"value"}, type, 0, 0), ValuesType.VALUES);
    values.initFromPage(entries, ByteBufferInputStream.wrap(ByteBuffer.wrap(in.readAllBytes())));
    return () ->
        switch (column.type()) {
          case BOOLEAN -> new byte[] {(byte) (values.readBoolean() ? 1 : 0)};
          case INT32 -> BytesUtils.intToBytes(values.readInteger());
          case INT64 -> BytesUtils.longToBytes(values.readLong());
          case FLOAT -> BytesUtils.intToBytes(Float.floatToRawIntBits(values.readFloat()));
          case DOUBLE -> BytesUtils.longToBytes(Double.doubleToRawLongBits(values.readDouble()));
          default -> values.readBytes().getBytes();
        };
  }
}
