package dev.tidemark.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.type.DataType;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Finds values in a Parquet file that DuckDB would silently read with digits missing. */
public final class ParquetPrecision {
  /** A filter on DuckDB's {@code parquet_schema} for the columns that could have such values. */
  public static final String AT_RISK =
      "precision > 38 OR type = 'INT96' OR (logical_type LIKE '%NANOS=NanoSeconds%' AND"
          + " logical_type LIKE '%isAdjustedToUTC=1%')";

  private ParquetPrecision() {}

  /**
   * Refuses a file in which one of these columns has a decimal past 38 digits or a time finer than
   * a microsecond.
   */
  public static void require(Path file, Predicate<String> columns) throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(new LocalInputFile(file), ParquetReadOptions.builder().build())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (ColumnDescriptor column : schema.getColumns()) {
        PrimitiveType type = column.getPrimitiveType();
        String name = column.getPath()[0];
        if (!columns.test(name)) {
          continue;
        }
        if (type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
            && decimal.getPrecision() > DataType.MAX_PRECISION) {
          throw new ValueException("decimals of more than 38 digits")
              .in(name, "leave the column out, or write the file with it as text");
        }
        if (hasNanos(type) && anyFinerThanMicros(reader, column)) {
          throw new ValueException("a time that is finer than a microsecond")
              .in(name, "leave the column out, or write the file with it in microseconds");
        }
      }
    }
  }

  private static boolean hasNanos(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    return type.getPrimitiveTypeName() == INT96
        || (logical instanceof TimestampLogicalTypeAnnotation timestamp
            && timestamp.isAdjustedToUTC()
            && timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS);
  }

  private static boolean anyFinerThanMicros(ParquetFileReader reader, ColumnDescriptor column)
      throws IOException {
    MessageType only =
        new MessageType(
            "schema", reader.getFileMetaData().getSchema().getType(column.getPath()[0]));
    boolean legacy = column.getPrimitiveType().getPrimitiveTypeName() == INT96;
    GroupConverter converter = new DummyRecordConverter(only).getRootConverter();
    String createdBy = reader.getFileMetaData().getCreatedBy();
    reader.setRequestedSchema(only);
    for (int group = 0; group < reader.getRowGroups().size(); group++) {
      try (PageReadStore pages = reader.readRowGroup(group)) {
        long count = pages.getPageReader(column).getTotalValueCount();
        ColumnReader values =
            new ColumnReadStoreImpl(pages, converter, only, createdBy).getColumnReader(column);
        for (long i = 0; i < count; i++, values.consume()) {
          if (values.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()
              && nanos(values, legacy) % 1000 != 0) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static long nanos(ColumnReader values, boolean isInt96) {
    return isInt96
        ? values.getBinary().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN).getLong()
        : values.getLong();
  }
}
