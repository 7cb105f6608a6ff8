package dev.tidemark.examples.beam;

import static java.util.Objects.requireNonNull;

import dev.tidemark.api.Tidemark;
import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.StagedWrite;
import dev.tidemark.beam.TidemarkIO;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.generic.GenericRecord;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.extensions.avro.schemas.utils.AvroUtils;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.io.parquet.ParquetIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.transforms.Join;
import org.apache.beam.sdk.schemas.transforms.Select;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;

/**
 * Joins the new orders in {@code app.db} with all the customers in {@code customers.csv}. It merges
 * the result into {@code mart.duckdb} exactly once. It also gives the result to two of Beam's own
 * sinks, which get each row at least once.
 */
public final class EnrichOrders {
  private EnrichOrders() {}

  /** The first argument is the folder of those files. The others are Beam's options. */
  public static void main(String[] arguments) {
    String[] options = Arrays.copyOfRange(arguments, 1, arguments.length);
    PipelineResult.State end =
        run(Path.of(arguments[0]), PipelineOptionsFactory.fromArgs(options).create());
    System.exit(end == PipelineResult.State.DONE ? 0 : 1);
  }

  static PipelineResult.State run(Path folder, PipelineOptions options) {
    Tidemark shop =
        Tidemark.builder("shop")
            .directory(folder)
            .connection("app", Map.of("connector", "sqlite", "path", "app.db"))
            .connection("crm", Map.of("connector", "localfiles", "root", "."))
            .connection("mart", Map.of("connector", "duckdb", "path", "mart.duckdb"))
            .build();
    Pipeline pipeline = Pipeline.create(options);

    IncrementalRead orders =
        pipeline.apply(TidemarkIO.read(shop, "app", "orders").withCursor("version"));
    // A read in full has no watermark, so it needs no commit.
    IncrementalRead customers =
        pipeline.apply(
            TidemarkIO.read(shop, "crm", "customers").withSettings(Map.of("format", "csv")));

    // An inner join would drop an order whose customer is missing, and no run would read it again.
    PCollection<Row> enriched =
        orders
            .rows()
            .apply(Join.<Row, Row>leftOuterJoin(customers.rows()).using("customer_id"))
            .apply(Select.fieldNames("lhs.order_id", "lhs.status", "lhs.version", "rhs.country"));

    StagedWrite merged =
        enriched.apply(TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id"));
    PCollection<Void> reported = writeReport(enriched, folder.resolve("report.db"));
    PCollection<?> exported = export(enriched, folder.resolve("export"));

    orders.apply(TidemarkIO.commit(merged).after(reported).after(exported));
    return pipeline.run().waitUntilFinish();
  }

  /** The statement is an upsert, so a row that is delivered again does no harm. */
  private static PCollection<Void> writeReport(PCollection<Row> orders, Path database) {
    return orders.apply(
        JdbcIO.<Row>write()
            .withDataSourceConfiguration(
                JdbcIO.DataSourceConfiguration.create(
                    "org.sqlite.JDBC", "jdbc:sqlite:" + database + "?busy_timeout=60000"))
            .withStatement("INSERT OR REPLACE INTO order_countries VALUES (?, ?)")
            .withPreparedStatementSetter(
                (order, statement) -> {
                  statement.setLong(1, requireNonNull(order.getInt64("order_id")));
                  statement.setString(2, order.getString("country"));
                })
            .withResults());
  }

  /** Each run has a prefix of its own, so that it does not replace the files of an earlier run. */
  private static PCollection<?> export(PCollection<Row> orders, Path folder) {
    org.apache.avro.Schema avro = AvroUtils.toAvroSchema(orders.getSchema());
    return orders
        .apply(
            MapElements.into(TypeDescriptor.of(GenericRecord.class))
                .via(AvroUtils.getRowToGenericRecordFunction(avro)))
        .setCoder(AvroCoder.of(avro))
        .apply(
            FileIO.<GenericRecord>write()
                .via(ParquetIO.sink(avro))
                .to(folder.toString())
                .withPrefix(UUID.randomUUID().toString())
                .withSuffix(".parquet"))
        .getPerDestinationOutputFilenames();
  }
}
