package dev.tidemark.parquet;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.Locale;
import java.util.UUID;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** Creates Parquet writers, and maps column types to Parquet types. */
public final class ParquetFormat {
  /** Row groups are buffered in memory, one for each split and sink. */
  static final int ROW_GROUP_BYTES = 32 << 20;

  static final int WIDE_BYTES = 16;

  private ParquetFormat() {}

  /** {@code compression} is snappy, zstd, gzip or none. */
  public static BatchEncoder.Factory of(Schema schema, String compression) {
    CompressionCodecName codec =
        compression.equals("none")
            ? CompressionCodecName.UNCOMPRESSED
            : CompressionCodecName.valueOf(compression.toUpperCase(Locale.ROOT));
    return out -> new PageParquetEncoder(schema, codec, out);
  }

  static Type fieldOf(String name, DataType type) {
    return type.kind() == TypeKind.LIST
        ? Types.optionalList().element(fieldOf("element", type.item())).named(name)
        : typeOf(name, type);
  }

  static PrimitiveType typeOf(String name, DataType type) {
    PrimitiveTypeName physical =
        switch (type.kind()) {
          case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
          case SMALLINT, INTEGER, DATE -> PrimitiveTypeName.INT32;
          case FLOAT -> PrimitiveTypeName.FLOAT;
          case DOUBLE -> PrimitiveTypeName.DOUBLE;
          case UUID -> PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
          case DECIMAL ->
              type.fitsLong() ? PrimitiveTypeName.INT64 : PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
          default -> type.fitsLong() ? PrimitiveTypeName.INT64 : PrimitiveTypeName.BINARY;
        };
    LogicalTypeAnnotation logical =
        switch (type.kind()) {
          case SMALLINT -> LogicalTypeAnnotation.intType(Short.SIZE, true);
          case DECIMAL -> LogicalTypeAnnotation.decimalType(type.scale(), type.precision());
          case NUMERIC, TEXT -> LogicalTypeAnnotation.stringType();
          case JSON -> LogicalTypeAnnotation.jsonType();
          case UUID -> LogicalTypeAnnotation.uuidType();
          case DATE -> LogicalTypeAnnotation.dateType();
          case TIME -> LogicalTypeAnnotation.timeType(false, LogicalTypeAnnotation.TimeUnit.MICROS);
          case TIMESTAMP, TIMESTAMPTZ ->
              LogicalTypeAnnotation.timestampType(
                  type.kind() == TypeKind.TIMESTAMPTZ, LogicalTypeAnnotation.TimeUnit.MICROS);
          default -> null;
        };
    return Types.optional(physical)
        .length(physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? WIDE_BYTES : 0)
        .as(logical)
        .named(name);
  }
}
