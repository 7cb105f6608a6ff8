package dev.tidemark.parquet;

import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** Gives a file that was written through Avro the names and logical types of its real schema. */
final class Footer {
  /** The footer's length, then the magic word. */
  private static final int TRAILER_BYTES = 8;

  private Footer() {}

  /**
   * Copies the last bytes of a file, which hold at least its footer, with that footer corrected.
   */
  static void rewrite(byte[] end, Schema schema, OutputStream out) throws IOException {
    ByteBuffer trailer =
        ByteBuffer.wrap(Arrays.copyOfRange(end, end.length - TRAILER_BYTES, end.length))
            .order(ByteOrder.LITTLE_ENDIAN);
    int start = end.length - TRAILER_BYTES - trailer.getInt(0);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(end, start, trailer.getInt(0)));

    MessageType message =
        new MessageType(
            "schema",
            schema.columns().stream()
                .map(column -> ParquetFormat.fieldOf(column.name(), column.type()))
                .toList());
    ParquetMetadata empty =
        new ParquetMetadata(
            new org.apache.parquet.hadoop.metadata.FileMetaData(
                message, Map.of(), footer.getCreated_by()),
            List.of());
    footer.setSchema(new ParquetMetadataConverter().toParquetMetadata(1, empty).getSchema());
    footer.unsetKey_value_metadata();
    for (RowGroup group : footer.getRow_groups()) {
      for (int i = 0; i < schema.size(); i++) {
        ColumnChunk chunk = group.getColumns().get(i);
        chunk.getMeta_data().setPath_in_schema(List.of(message.getPaths().get(i)));
        if (isWideDecimal(schema.get(i).type())) {
          // Avro's writer ordered these as unsigned bytes, and readers would skip rows by that.
          chunk.getMeta_data().unsetStatistics();
          chunk.unsetColumn_index_offset();
          chunk.unsetColumn_index_length();
        }
      }
    }
    ByteArrayOutputStream corrected = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, corrected);
    out.write(end, 0, start);
    corrected.writeTo(out);
    out.write(trailer.putInt(0, corrected.size()).array());
  }

  private static boolean isWideDecimal(DataType type) {
    return type.kind() == TypeKind.LIST
        ? isWideDecimal(type.item())
        : type.kind() == TypeKind.DECIMAL && !type.fitsLong();
  }
}
