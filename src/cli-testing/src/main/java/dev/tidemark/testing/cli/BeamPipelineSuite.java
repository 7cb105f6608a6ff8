package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.StagedWrite;
import dev.tidemark.beam.TidemarkIO;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link TidemarkIO} must do on every runner. */
public abstract class BeamPipelineSuite extends BeamFixture {
  /** Options with which the runner repeats a failed bundle. Empty if it never does. */
  protected abstract Optional<PipelineOptions> optionsWithRetries();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void newRowsReachATableParquetAndALakeTableOnce(boolean fromFiles) {
    Runnable load =
        () -> {
          Pipeline pipeline = Pipeline.create(options());
          IncrementalRead orders =
              pipeline.apply(fromFiles ? byFiles() : byCursor().withMaxWindow(Duration.ofDays(7)));
          PCollection<Row> scored = orders.rows().apply(ParDo.of(new Score())).setRowSchema(SCORED);
          StagedWrite merged =
              scored.apply(TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id"));
          StagedWrite logged = scored.apply(TidemarkIO.append(shop, "lake", "orders_log"));
          StagedWrite lake =
              scored.apply(TidemarkIO.merge(shop, "ice", "shop.orders").withKeys("order_id"));
          orders.apply(TidemarkIO.commit(merged, logged, lake));
          finish(pipeline);
        };
    String header = "order_id,amount,updated_at\n";
    write("drop/orders/a.csv", header + "1,1.10,2025-01-01T00:00:00Z\n2,2.20,2025-01-02T00:00:00Z");
    load.run();
    assertThat(scoresIn("orders"), contains("1|2.20", "2|4.40"));

    app.execute("UPDATE orders SET amount = 5, updated_at = '2025-01-21Z' WHERE order_id = 1");
    write("drop/orders/b.csv", header + "3,3.30,2025-01-20T00:00:00Z\n1,5,2025-01-21T00:00:00Z");
    load.run();
    assertThat(scoresIn("orders"), contains("1|10.00", "2|4.40", "3|6.60"));
    assertThat(logged(), contains("1|2.20", "1|10.00", "2|4.40", "3|6.60"));
    assertThat(stageTables(), is(empty()));

    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('mart', 'back') }} FROM {{ source('ice', 'shop.orders') }}");
    run();
    assertThat(scoresIn("back"), is(scoresIn("orders")));
  }

  @Test
  @Tag("slow")
  protected void aBundleThatFailsOnceAfterAShuffleLeavesEveryRowOnce() {
    app.execute(
        "INSERT INTO orders SELECT i, 1, '2025-02-01Z'::timestamptz + i * interval '1 s' FROM"
            + " generate_series(4, 40000) i");
    AtomicInteger rows = new AtomicInteger();
    Function<PipelineOptions, Pipeline> build =
        options -> {
          IncrementalRead orders = Pipeline.create(options).apply(byCursor());
          PCollection<Row> scored =
              through(
                  score(orders.rows()).apply(Reshuffle.<Row>viaRandomKey().withNumBuckets(2)),
                  row -> {
                    // By then, a writer has staged a batch.
                    if (rows.incrementAndGet() == 39_000) {
                      throw new IllegalStateException("fails once");
                    }
                  });
          orders.apply(
              TidemarkIO.commit(
                  scored.apply(TidemarkIO.append(shop, "mart", "log")),
                  scored.apply(TidemarkIO.append(shop, "lake", "orders_log"))));
          return orders.getPipeline();
        };
    if (optionsWithRetries().isEmpty()) {
      assertFails(() -> finish(build.apply(options())), "fails once");
    }
    finish(build.apply(optionsWithRetries().orElseGet(this::options)));

    assertThat(rows.get(), is(greaterThan(40_000)));
    String totals = "SELECT count(*), count(DISTINCT order_id) FROM ";
    assertThat(mart.rows(totals + "log"), contains("40000|40000"));
    assertThat(parquet("lake/orders_log", totals + "files"), contains("40000|40000"));
  }

  @Test
  void aStepThatKeepsThrowingPublishesNothingAndLeavesTheWatermark() {
    Consumer<Row> refuse =
        row -> {
          if (row.getInt64("order_id") == 3) {
            throw new IllegalStateException("no third order");
          }
        };
    assertFails(
        () -> finish(build(byCursor(), rows -> through(rows, refuse)).getPipeline()),
        "no third order");
    assertThat(scoresIn("orders"), is(empty()));
    assertThat(logged(), is(empty()));
    assertThat(watermark(), is("none"));
  }
}
