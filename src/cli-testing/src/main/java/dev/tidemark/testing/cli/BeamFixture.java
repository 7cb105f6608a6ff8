package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.api.Tidemark;
import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.StagedWrite;
import dev.tidemark.beam.TidemarkIO;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** A project with no pipelines, and the parts of a Beam pipeline that loads its orders. */
public abstract class BeamFixture extends ProjectFixture {
  protected static final Schema SCORED =
      Schema.builder()
          .addInt64Field("order_id")
          .addLogicalTypeField("updated_at", SqlTypes.TIMESTAMP)
          .addLogicalTypeField("score", FixedPrecisionNumeric.of(12, 2))
          .build();

  /** What the workers do before they pass a row on, by test. They are threads of this JVM. */
  private static final Map<String, Consumer<Row>> HOOKS = new ConcurrentHashMap<>();

  protected Sql app;
  protected Sql mart;
  protected PostgresDb appDb;
  protected Tidemark shop;

  /** Doubles the amount of an order. */
  public static final class Score extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(@Element Row order, OutputReceiver<Row> out) {
      out.output(
          Row.withSchema(SCORED)
              .addValues(
                  order.getInt64("order_id"),
                  order.getValue("updated_at"),
                  order.getDecimal("amount").multiply(BigDecimal.valueOf(2)))
              .build());
    }
  }

  private static final class RunHook extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1;

    private final String id;

    RunHook(String id) {
      this.id = id;
    }

    @ProcessElement
    public void process(@Element Row row, OutputReceiver<Row> out) {
      HOOKS.get(id).accept(row);
      out.output(row);
    }
  }

  protected abstract PipelineOptions options();

  @BeforeEach
  final void createShop() {
    appDb = PostgresServer.shared().newDatabase();
    PostgresDb martDb = PostgresServer.shared().newDatabase();
    app = appDb.sql();
    mart = martDb.sql();
    app.execute(
        "CREATE TABLE orders (order_id bigint PRIMARY KEY, amount numeric(10,2), updated_at"
            + " timestamptz)",
        "INSERT INTO orders VALUES (1, 1.10, '2025-01-01 00:00:00.000001Z'), (2, 2.20,"
            + " '2025-01-02Z'), (3, 3.30, '2025-01-20Z')");
    write(
        "connections.yml",
        "app: {"
            + appDb.settings()
            + "}\nmart: {"
            + martDb.settings()
            + "}\nlake: {connector: localfiles, root: lake}"
            + "\ndrop: {connector: localfiles, root: drop}"
            + "\nice: {connector: iceberg, warehouse: ice}"
            + "\ndelta: {connector: delta, root: delta}\n");
    shop = Tidemark.open(folder);
  }

  protected TidemarkIO.Read byCursor() {
    return TidemarkIO.read(shop, "app", "orders").withCursor("updated_at");
  }

  protected TidemarkIO.Read byFiles() {
    Map<String, String> columns =
        Map.of("order_id", "bigint", "amount", "decimal(10,2)", "updated_at", "timestamptz");
    return TidemarkIO.read(shop, "drop", "orders")
        .withNewFilesOnly()
        .withSettings(Map.of("format", "csv", "min_age", "0s", "columns", new TreeMap<>(columns)));
  }

  protected static PCollection<Row> score(PCollection<Row> orders) {
    return orders.apply(ParDo.of(new Score())).setRowSchema(SCORED);
  }

  protected static PCollection<Row> through(PCollection<Row> rows, Consumer<Row> hook) {
    String id = UUID.randomUUID().toString();
    HOOKS.put(id, hook);
    return rows.apply(ParDo.of(new RunHook(id))).setRowSchema(rows.getSchema());
  }

  /** Builds a pipeline that merges the scores into a table, and appends them to Parquet. */
  protected IncrementalRead build(TidemarkIO.Read read, UnaryOperator<PCollection<Row>> between) {
    IncrementalRead orders = Pipeline.create(options()).apply(read);
    PCollection<Row> scored = between.apply(score(orders.rows()));
    StagedWrite merged =
        scored.apply(TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id"));
    StagedWrite logged = scored.apply(TidemarkIO.append(shop, "lake", "orders_log"));
    orders.apply(TidemarkIO.commit(merged, logged));
    return orders;
  }

  protected IncrementalRead load(TidemarkIO.Read read) {
    IncrementalRead orders = build(read, UnaryOperator.identity());
    finish(orders.getPipeline());
    return orders;
  }

  protected static void finish(Pipeline pipeline) {
    assertThat(pipeline.run().waitUntilFinish(), is(PipelineResult.State.DONE));
  }

  /** Runs something that must fail, with these texts in its error or in a cause. */
  protected static void assertFails(Executable work, String... texts) {
    StringWriter trace = new StringWriter();
    assertThrows(RuntimeException.class, work).printStackTrace(new PrintWriter(trace));
    for (String text : texts) {
      assertThat(trace.toString(), containsString(text));
    }
  }

  protected List<String> scoresIn(String table) {
    return mart.value("SELECT to_regclass('" + table + "') IS NULL").startsWith("t")
        ? List.of()
        : mart.rows("SELECT order_id, score FROM " + table + " ORDER BY 1, 2");
  }

  protected List<String> logged() {
    return parquet("lake/orders_log", "SELECT order_id, score FROM files ORDER BY 1, 2");
  }

  protected List<String> stageTables() {
    return mart.rows("SELECT tablename FROM pg_tables WHERE tablename LIKE 'tidemark_stage%'");
  }
}
