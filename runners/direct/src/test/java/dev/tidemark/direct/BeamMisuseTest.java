package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.TidemarkIO;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.cli.BeamFixture;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.function.Function;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class BeamMisuseTest extends BeamFixture {
  @Override
  protected PipelineOptions options() {
    return PipelineOptionsFactory.fromArgs("--targetParallelism=1").create();
  }

  private IncrementalRead orders() {
    return Pipeline.create(options()).apply(byCursor());
  }

  private TidemarkIO.Write log() {
    return TidemarkIO.append(shop, "lake", "orders_log");
  }

  /** The pipeline must be refused before it has recorded a run. */
  private void assertRefused(Pipeline pipeline, String text) {
    assertThat(
        assertThrows(TidemarkException.class, pipeline::run).getMessage(), containsString(text));
    assertThat(tidemark("runs", "--json").succeeds().out().strip(), is("[]"));
  }

  @Test
  void aMergeNeedsKeysThatTheRowsHave() {
    TidemarkIO.Write merge = TidemarkIO.merge(shop, "mart", "orders");
    assertFails(() -> orders().rows().apply(merge), "mart.orders has no key", "withKeys()");
    assertFails(() -> orders().rows().apply(merge.withKeys("order_di")), "order_di", "order_id");
  }

  @Test
  void theTargetMustTakeTheSchema() {
    mart.execute("CREATE TABLE orders (order_id bigint PRIMARY KEY, updated_at timestamptz)");
    assertFails(() -> build(byCursor(), rows -> rows), "mart.orders", "score");

    Schema nested = Schema.builder().addRowField("inner", SCORED).build();
    PCollection<Row> rows = Pipeline.create(options()).apply(Create.empty(nested));
    assertFails(() -> rows.apply(log()), "the field 'inner' has the type ROW");
  }

  @Test
  void theInputMustBeBoundedAndHaveASchema() {
    assertFails(
        () -> orders().rows().setIsBoundedInternal(PCollection.IsBounded.UNBOUNDED).apply(log()),
        "unbounded");
    assertFails(
        () ->
            orders()
                .rows()
                .apply(ParDo.of(new Score()))
                .setCoder(SerializableCoder.of(Row.class))
                .apply(log()),
        "setRowSchema()");
  }

  @Test
  void everyWriteAndEveryIncrementalReadMustBeCommitted() {
    assertRefused(orders().rows().apply(log()).getPipeline(), "lake.orders_log is never committed");
    assertRefused(orders().getPipeline(), "the read of app.orders is never committed");
  }

  @Test
  void aWriteMustBeInTheCommitOfItsRead() {
    IncrementalRead orders = orders();
    orders.apply(TidemarkIO.commit(orders.rows().apply(TidemarkIO.append(shop, "mart", "log"))));
    orders.getPipeline().apply(TidemarkIO.commit(score(orders.rows()).apply(log())));
    assertRefused(orders.getPipeline(), "lake.orders_log gets the rows of app.orders");
  }

  @Test
  void anEntityHasOneOwner() {
    write(
        "pipelines/copy.sql",
        "INSERT INTO {{ sink('lake', 'orders_log', strategy: 'replace') }} FROM {{ source('app',"
            + " 'orders') }}");
    assertFails(this::orders, "pipeline 'copy' also reads app.orders");
    assertFails(
        () -> Pipeline.create(options()).apply(Create.empty(SCORED)).apply(log()),
        "pipeline 'copy' also writes lake.orders_log");
  }

  @Test
  void settingsAreCheckedAndJoinedWithThoseOfTheProject() {
    Function<TidemarkIO.Read, Executable> applying =
        read -> () -> Pipeline.create(options()).apply(read);
    assertFails(applying.apply(byCursor().withSettings(Map.of("partitons", 2))), "partitions");
    TidemarkIO.Read plain = TidemarkIO.read(shop, "app", "orders");
    assertFails(
        applying.apply(plain.withSettings(Map.of("sync", Map.of("mode", "cdc")))), "'mode: cdc'");
    assertFails(applying.apply(plain.withMaxWindow(Duration.ofDays(1))), "max_window");
    assertFails(() -> log().withSettings(Map.of("strategy", "replace")), "'strategy'");

    edit(
        "connections.yml",
        "app: {",
        "app: {entities: {orders: {read: {sync: {mode: incremental, cursor: order_id}}}}, ");
    assertFails(this::orders, "'cursor'", "connections.yml");
    load(plain.withSettings(Map.of("sync", Map.of("until", 2))));
    assertThat(logged(), contains("1|2.20", "2|4.40"));
  }

  @Test
  void anEmptyFolderNeedsDeclaredColumns() {
    write("drop/orders/.keep", "");
    TidemarkIO.Read read = TidemarkIO.read(shop, "drop", "orders").withNewFilesOnly();
    assertFails(() -> load(read), "drop.orders has no file", "declare its 'columns'");
    assertThat(load(byFiles()).isCaughtUp(), is(true));
    assertThat(logged(), is(empty()));
  }

  @Test
  void aColumnThatChangesBeforeTheRunStopsIt() {
    Pipeline pipeline = build(byCursor(), rows -> rows).getPipeline();
    app.execute("ALTER TABLE orders ADD note text");
    assertFails(() -> finish(pipeline), "have changed since the pipeline was built");
    assertThat(watermark(), is("none"));
  }

  @Test
  void aRowMustHaveTheFieldsOfItsCollection() {
    Schema names = Schema.builder().addStringField("first").addStringField("last").build();
    Schema swapped = Schema.builder().addStringField("last").addStringField("first").build();
    Pipeline pipeline = Pipeline.create(options());
    PCollection<Row> rows =
        pipeline
            .apply(Create.of("a"))
            .apply(
                MapElements.into(TypeDescriptors.rows())
                    .via(text -> Row.withSchema(swapped).addValues(text, "b").build()))
            .setRowSchema(names);
    pipeline.getOptions().as(DirectOptions.class).setEnforceEncodability(false);
    pipeline.apply(TidemarkIO.commit(rows.apply(log().withNumShards(2))));
    assertFails(() -> finish(pipeline), "has the fields [last, first]");
  }

  @Test
  void aValueThatNoTargetKeepsFailsByName() {
    Schema schema =
        Schema.builder()
            .addNullableField("at", Schema.FieldType.logicalType(SqlTypes.DATETIME))
            .build();
    Pipeline pipeline = Pipeline.create(options());
    Row row = Row.withSchema(schema).addValue(LocalDateTime.of(2025, 1, 1, 0, 0, 0, 1)).build();
    pipeline.apply(
        TidemarkIO.commit(pipeline.apply(Create.of(row).withRowSchema(schema)).apply(log())));
    assertFails(() -> finish(pipeline), "'at'", "a fraction of a microsecond");
  }
}
