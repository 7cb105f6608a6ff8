package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.api.Tidemark;
import dev.tidemark.beam.IncrementalRead;
import dev.tidemark.beam.TidemarkIO;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.ExternalLoad;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.testing.AwkwardValues;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.BeamFixture;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.Row;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BeamCommitTest extends BeamFixture {
  @Override
  protected PipelineOptions options() {
    return PipelineOptionsFactory.fromArgs(
            "--targetParallelism=1", "--enforceImmutability=false", "--enforceEncodability=false")
        .create();
  }

  @Test
  void windowsLoadUntilTheReadIsCaughtUpAndThenNothingIsWritten() {
    TidemarkIO.Read read = byCursor().withMaxWindow(Duration.ofDays(7));
    assertThat(load(read).isCaughtUp(), is(false));
    assertThat(load(read).isCaughtUp(), is(true));
    List<String> files = listing("lake");
    String state = tidemark("state", "show", "app.orders").succeeds().out();

    assertThat(load(read).isCaughtUp(), is(true));
    assertThat(listing("lake"), is(files));
    assertThat(tidemark("state", "show", "app.orders").out(), is(state));
    assertThat(stageTables(), is(empty()));
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60"));
    tidemark("runs").succeeds().prints("success");
  }

  @Test
  void tiesAndLateCommitsArriveOnce() {
    try (Sql.Held late = app.hold()) {
      load(byCursor());
      late.execute("BEGIN", "INSERT INTO orders VALUES (4, 4, '2025-01-21Z')");
      app.execute("INSERT INTO orders VALUES (5, 5, '2025-01-22Z')");
      load(byCursor());
      late.execute("COMMIT");
    }
    app.execute("INSERT INTO orders VALUES (6, 6, '2025-01-22Z')");
    load(byCursor());
    load(byCursor());
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60", "4|8.00", "5|10.00", "6|12.00"));
  }

  @Test
  void ofTwoPipelinesAtOnceOnlyOneCommits() {
    AtomicBoolean isFirstRow = new AtomicBoolean(true);
    Consumer<Row> overtake =
        row -> {
          if (isFirstRow.getAndSet(false)) {
            load(byCursor());
          }
        };
    assertFails(() -> finish(build(byCursor(), rows -> through(rows, overtake)).getPipeline()));
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60"));
    assertThat(mart.rows("SELECT epoch FROM tidemark_commits"), contains("1"));
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void aSinkThatRefusedACommitCatchesUpAndTheOtherGetsNoRowTwice(
      boolean fromFiles, boolean isFirstLoad) {
    mart.execute("CREATE TABLE b (order_id bigint, updated_at timestamptz, score numeric(12,2))");
    Supplier<IncrementalRead> load =
        () -> {
          IncrementalRead orders =
              Pipeline.create(options()).apply(fromFiles ? byFiles() : byCursor());
          PCollection<Row> scored = score(orders.rows());
          orders.apply(
              TidemarkIO.commit(
                  scored.apply(TidemarkIO.append(shop, "mart", "a")),
                  scored.apply(TidemarkIO.append(shop, "mart", "b"))));
          finish(orders.getPipeline());
          return orders;
        };
    app.execute("TRUNCATE orders");
    addOrder(1, "2025-02-01");
    if (!isFirstLoad) {
      load.get();
    }
    addOrder(2, "2025-02-01");
    addOrder(3, "2025-02-02");
    mart.execute("ALTER TABLE b ADD CONSTRAINT small CHECK (order_id < 3)");
    assertFails(load::get, "small");
    addOrder(4, "2025-02-02");
    addOrder(5, "2025-02-03");
    assertFails(load::get, "small");
    assertThat(scoresIn("a"), contains("1|2.00", "2|2.00", "3|2.00"));

    mart.execute("ALTER TABLE b DROP CONSTRAINT small");
    assertThat(load.get().isCaughtUp(), is(false));
    assertThat(scoresIn("b"), contains("1|2.00", "2|2.00", "3|2.00"));
    assertThat(load.get().isCaughtUp(), is(true));
    assertThat(scoresIn("a"), contains("1|2.00", "2|2.00", "3|2.00", "4|2.00", "5|2.00"));
    assertThat(scoresIn("b"), is(scoresIn("a")));
  }

  private void addOrder(int id, String day) {
    app.execute("INSERT INTO orders VALUES (" + id + ", 1, '" + day + "Z')");
    write(
        "drop/orders/" + id + ".csv",
        "order_id,amount,updated_at\n" + id + ",1," + day + "T00:00:00Z\n");
  }

  @Test
  void theWatermarkWaitsForASignal() {
    List<Long> sent = new CopyOnWriteArrayList<>();
    Consumer<Consumer<Row>> send =
        sink -> {
          IncrementalRead orders = Pipeline.create(options()).apply(byCursor());
          PCollection<Row> windowed =
              orders.rows().apply(Window.into(FixedWindows.of(org.joda.time.Duration.millis(1))));
          orders.apply(TidemarkIO.commit().after(through(windowed, sink)));
          finish(orders.getPipeline());
        };
    assertFails(() -> send.accept(row -> Integer.parseInt("down")), "down");
    assertThat(watermark(), is("none"));
    send.accept(row -> sent.add(row.getInt64("order_id")));
    send.accept(row -> sent.add(row.getInt64("order_id")));
    assertThat(sent, containsInAnyOrder(1L, 2L, 3L));
    assertThat(watermark(), startsWith("2025-01-20"));
  }

  private void sendElsewhere() {
    IncrementalRead orders = Pipeline.create(options()).apply(byCursor());
    orders.apply(TidemarkIO.commit().after(orders.rows()));
    finish(orders.getPipeline());
  }

  @Test
  void aSecondProgramCannotTakeTheRowsOfAnEntity() {
    load(byCursor());
    assertFails(this::sendElsewhere, "is loaded into lake.orders_log, mart.orders");
    tidemark("state", "set", "app.orders", "--value", watermark(), "--yes").succeeds();
    app.execute("INSERT INTO orders VALUES (4, 4, '2025-01-21Z')");
    sendElsewhere();
    assertFails(() -> load(byCursor()), "is a new sink of app.orders");
  }

  @Test
  void aLaterChangeOfASourceRowWinsWhateverTheOrderIs() {
    for (String amount : List.of("9", "3")) {
      app.execute("UPDATE orders SET amount = " + amount + ", updated_at = updated_at + '30 d'");
      IncrementalRead orders = Pipeline.create(options()).apply(byCursor());
      TidemarkIO.Write merge =
          TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id").withOrderBy("score");
      orders.apply(TidemarkIO.commit(score(orders.rows()).apply(merge)));
      finish(orders.getPipeline());
    }
    assertThat(scoresIn("orders"), contains("1|6.00", "2|6.00", "3|6.00"));
  }

  @Test
  void aFieldThatWasReadInWholeSecondsKeepsANewFraction() {
    app.execute("CREATE TABLE coarse (at timestamptz(0))");
    Pipeline pipeline = Pipeline.create(options());
    Schema schema = pipeline.apply(TidemarkIO.read(shop, "app", "coarse")).rows().getSchema();
    Row row = Row.withSchema(schema).addValue(Instant.EPOCH.plusNanos(1000)).build();
    PCollection<Row> rows = pipeline.apply(Create.of(row).withRowSchema(schema));
    pipeline.apply(TidemarkIO.commit(rows.apply(TidemarkIO.append(shop, "mart", "fine"))));
    finish(pipeline);
    assertThat(mart.rows("SELECT extract(epoch FROM at) FROM fine"), contains("0.000001"));
  }

  private static PCollection<Row> created(Pipeline pipeline, long... ids) {
    List<Row> rows =
        LongStream.of(ids)
            .mapToObj(
                id -> Row.withSchema(SCORED).addValues(id, Instant.EPOCH, BigDecimal.ONE).build())
            .toList();
    return pipeline.apply(Create.of(rows).withRowSchema(SCORED));
  }

  private void mergeCreated(UnaryOperator<TidemarkIO.Write> change, long... ids) {
    Pipeline pipeline = Pipeline.create(options());
    TidemarkIO.Write merge = TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id");
    pipeline.apply(TidemarkIO.commit(created(pipeline, ids).apply(change.apply(merge))));
    finish(pipeline);
  }

  @Test
  void rowsFromAnotherSourceAreCommittedWithoutAWatermark() {
    mergeCreated(merge -> merge, 1, 2);
    mergeCreated(merge -> merge.withNumShards(2), 2, 3);
    assertThat(scoresIn("orders"), contains("1|1.00", "2|1.00", "3|1.00"));
    assertThat(watermark(), is("none"));
  }

  @Test
  void aRepeatedKeyNeedsAnOrder() {
    assertFails(() -> mergeCreated(merge -> merge, 1, 1), "order_id");
    assertThat(scoresIn("orders"), is(empty()));
    mergeCreated(merge -> merge.withOrderBy("score"), 1, 1);
    assertThat(scoresIn("orders"), contains("1|1.00"));
  }

  @Test
  void rowsFromElsewhereAreWrittenEvenIfTheReadHasNothingNew() {
    load(byCursor());
    finish(
        build(
                byCursor(),
                rows ->
                    PCollectionList.of(rows)
                        .and(created(rows.getPipeline(), 9))
                        .apply(Flatten.pCollections()))
            .getPipeline());
    load(byCursor());
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60", "9|1.00"));
    assertThat(scoresIn("orders"), is(logged()));
  }

  @Test
  void theCommandLineShowsAndEditsTheWatermark() {
    load(byCursor());
    assertThat(watermark(), startsWith("2025-01-20"));
    tidemark("state", "set", "app.orders", "--value", "2025-01-02T00:00:00Z", "--yes")
        .warns("lake.orders_log appends");
    load(byCursor());
    tidemark("reset", "app.orders", "--yes").succeeds();
    assertThat(watermark(), is("none"));
    load(byCursor());
    assertThat(
        logged(), contains("1|2.20", "1|2.20", "2|4.40", "2|4.40", "3|6.60", "3|6.60", "3|6.60"));
  }

  @Test
  void afterStateIsLostTheAdviceOfTheErrorWorks() {
    load(byCursor());
    Folders.delete(folder.resolve(".tidemark"));
    assertFails(() -> load(byCursor()), "tidemark state set app.orders --value 2025-01-20");
    tidemark("state", "set", "app.orders", "--value", "2025-01-20T00:00:00", "--yes").succeeds();
    app.execute("INSERT INTO orders VALUES (4, 4, '2025-01-21Z')");
    load(byCursor());
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60", "4|8.00"));
  }

  /** The engine's steps are called by hand, as Spark calls them when it has dropped a result. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSplitThatIsReadTwiceIsCommittedOnlyIfItsNewestRowsAreTheSame(boolean changes) {
    ExternalFlows project = shop.externalFlows();
    Map<String, ?> sync = Map.of("sync", Map.of("mode", "incremental", "cursor", "updated_at"));
    ExternalFlows.Source source =
        project.source(
            new EntityKey("app", "orders"), ConfigNode.of(sync, FileLine.of("test")).asMapping(""));
    ExternalLoad load = project.commit(List.of(source), null, List.of());
    JobPlan plan = load.begin().orElseThrow();
    load.read(plan, plan.splits().get(0), rows -> {});
    if (changes) {
      app.execute("INSERT INTO orders VALUES (4, 4, '2025-01-20Z')");
    }
    StagedSplit second = load.read(plan, plan.splits().get(0), rows -> {});

    assertThat(load.collect(plan, List.of(second)).isPresent(), is(!changes));
    if (changes) {
      assertThat(load.detached().end().toString(), containsString("newest rows changed"));
    }
  }

  @Test
  void aPasswordThatIsGivenInCodeWorksAndIsNotInTheJob() {
    Map<String, ?> connection =
        Map.of(
            "connector",
            "postgres",
            "host",
            "127.0.0.1",
            "port",
            PostgresServer.shared().port(),
            "database",
            appDb.name(),
            "user",
            PostgresServer.USER,
            "password",
            PostgresServer.PASSWORD);
    shop = Tidemark.builder("shop").directory(folder).connection("app", connection).build();
    Pipeline pipeline = Pipeline.create(options());
    IncrementalRead orders = pipeline.apply(byCursor());
    orders.apply(TidemarkIO.commit(orders.rows().apply(TidemarkIO.append(shop, "app", "twin"))));
    finish(pipeline);
    assertThat(app.rows("SELECT order_id FROM twin ORDER BY 1"), contains("1", "2", "3"));

    EntityKey key = new EntityKey("app", "orders");
    byte[] read =
        SerializationUtils.serialize(
            shop.externalFlows()
                .source(key, ConfigNode.Mapping.empty(FileLine.of("test")))
                .input());
    assertThat(new String(read, UTF_8), containsString(appDb.name()));
    assertThat(new String(read, UTF_8), not(containsString(PostgresServer.PASSWORD)));
  }

  @Test
  void aLakeTableThatOnlyBeamWritesCanBeCompacted() {
    for (long id = 1; id <= 2; id++) {
      Pipeline pipeline = Pipeline.create(options());
      pipeline.apply(
          TidemarkIO.commit(created(pipeline, id).apply(TidemarkIO.append(shop, "delta", "log"))));
      finish(pipeline);
    }
    tidemark("compact").succeeds().prints("delta.log: ", "2 files");
  }

  @Test
  void aPipelineRunsOnlyOnce() {
    Pipeline pipeline = load(byCursor()).getPipeline();
    assertFails(() -> finish(pipeline), "cannot run twice");
    assertThat(logged(), contains("1|2.20", "2|4.40", "3|6.60"));
  }

  @Test
  void everyAwkwardValueGoesThroughRowsAndAShuffleUnchanged() {
    app.execute(
        "CREATE TYPE mood AS ENUM ('fine')",
        "CREATE TABLE t (" + AwkwardValues.COLUMNS + ")",
        "INSERT INTO t VALUES " + AwkwardValues.ROWS,
        "INSERT INTO t (id, free, day, at, atz, clock, f4, f8) VALUES (4, 'NaN', 'infinity',"
            + " 'infinity', 'infinity', '24:00', 'NaN', '-0'), (5, '-Infinity', '-infinity',"
            + " '-infinity', '-infinity', '12:00', '-Infinity', 'Infinity')",
        "ALTER TABLE t ADD tags varchar(5)[] DEFAULT '{a,NULL,\"\"}', ADD days date[] DEFAULT"
            + " '{2025-01-01,NULL}', ADD ip inet DEFAULT '10.0.0.1', ADD code char(3) DEFAULT 'x'");
    Pipeline pipeline = Pipeline.create(options());
    IncrementalRead all = pipeline.apply(TidemarkIO.read(shop, "app", "t"));
    PCollection<Row> rows = all.rows().apply(Reshuffle.viaRandomKey());
    pipeline.apply(TidemarkIO.commit(rows.apply(TidemarkIO.append(shop, "app", "twin"))));
    finish(pipeline);

    assertThat(
        app.rows("SELECT twin::text FROM twin ORDER BY id"),
        is(app.rows("SELECT t::text FROM t ORDER BY id")));
    String types =
        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND"
            + " attname <> 'mood' AND NOT attisdropped AND attrelid = 'NAME'::regclass ORDER BY"
            + " attnum";
    assertThat(app.rows(types.replace("NAME", "twin")), is(app.rows(types.replace("NAME", "t"))));
  }
}
