package dev.tidemark.bench;

import dev.tidemark.api.Tidemark;
import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.TidemarkIO;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.io.parquet.ParquetIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline, built twice: it reads the orders, puts their status in upper case, and writes
 * Parquet. The arguments are {@code tidemark} or {@code beam}, the project's folder, the source's
 * JDBC URL, and Beam's options.
 */
public final class BeamPipelines {
  private static final int PARTITIONS = 8;
  private static final Schema AVRO =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "orders", "fields": [
                {"name": "order_id", "type": "long"},
                {"name": "customer_id", "type": "int"},
                {"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}},
                {"name": "discount", "type": ["null", "double"]},
                {"name": "status", "type": "string"},
                {"name": "email", "type": "string"},
                {"name": "note", "type": ["null", "string"]},
                {"name": "paid", "type": "boolean"},
                {"name": "order_date", "type": {"type": "int", "logicalType": "date"}},
                {"name": "updated_at", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}
              """);
  private static final int STATUS = 4;

  private BeamPipelines() {}

  public static void main(String[] arguments) {
    String[] options = Arrays.copyOfRange(arguments, 3, arguments.length);
    Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(options).create());
    Path project = Path.of(arguments[1]);
    if (arguments[0].equals("tidemark")) {
      withTidemark(pipeline, Tidemark.open(project));
    } else {
      withBeamAlone(pipeline, arguments[2], project.resolve("lake/orders"));
    }
    pipeline.run().waitUntilFinish();
  }

  private static void withTidemark(Pipeline pipeline, Tidemark shop) {
    IncrementalRead orders =
        pipeline.apply(TidemarkIO.read(shop, "src", "orders").withCursor("updated_at"));
    PCollection<Row> changed =
        orders.rows().apply(ParDo.of(new ChangeRow())).setRowSchema(orders.rows().getSchema());
    orders.apply(TidemarkIO.commit(changed.apply(TidemarkIO.append(shop, "lake", "orders"))));
  }

  /**
   * It maps rows straight to Avro records, and has no shuffle of rows, which is its fastest form.
   */
  private static void withBeamAlone(Pipeline pipeline, String url, Path folder) {
    pipeline.getCoderRegistry().registerCoderForClass(GenericRecord.class, AvroCoder.of(AVRO));
    pipeline
        .apply(
            JdbcIO.<GenericRecord, Long>readWithPartitions(TypeDescriptors.longs())
                .withDataSourceConfiguration(
                    JdbcIO.DataSourceConfiguration.create("org.postgresql.Driver", url))
                .withTable("orders")
                .withPartitionColumn("order_id")
                .withNumPartitions(PARTITIONS)
                .withRowMapper(new ToRecord()))
        .apply(ParDo.of(new ChangeRecord()))
        .setCoder(AvroCoder.of(AVRO))
        .apply(
            FileIO.<GenericRecord>write()
                .via(ParquetIO.sink(AVRO).withCompressionCodec(CompressionCodecName.SNAPPY))
                .to(folder.toString())
                .withSuffix(".parquet"));
  }

  static final class ToRecord implements JdbcIO.RowMapper<GenericRecord> {
    private static final long serialVersionUID = 1;

    @Override
    public GenericRecord mapRow(ResultSet row) throws SQLException {
      GenericRecord order = new GenericData.Record(AVRO);
      order.put(0, row.getLong(1));
      order.put(1, row.getInt(2));
      order.put(2, ByteBuffer.wrap(row.getBigDecimal(3).unscaledValue().toByteArray()));
      order.put(3, row.getObject(4));
      order.put(STATUS, row.getString(5));
      order.put(5, row.getString(6));
      order.put(6, row.getString(7));
      order.put(7, row.getBoolean(8));
      order.put(8, (int) row.getObject(9, LocalDate.class).toEpochDay());
      Instant updated = row.getObject(10, OffsetDateTime.class).toInstant();
      order.put(9, updated.getEpochSecond() * 1_000_000 + updated.getNano() / 1000);
      return order;
    }
  }

  private static String upper(@Nullable Object status) {
    return String.valueOf(status).toUpperCase(Locale.ROOT);
  }

  static final class ChangeRow extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(@Element Row order, OutputReceiver<Row> out) {
      List<@Nullable Object> values = new ArrayList<>(order.getValues());
      values.set(STATUS, upper(values.get(STATUS)));
      out.output(Row.withSchema(order.getSchema()).attachValues(values));
    }
  }

  static final class ChangeRecord extends DoFn<GenericRecord, GenericRecord> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(@Element GenericRecord order, OutputReceiver<GenericRecord> out) {
      GenericRecord changed = new GenericData.Record((GenericData.Record) order, false);
      changed.put(STATUS, upper(order.get(STATUS)));
      out.output(changed);
    }
  }
}
