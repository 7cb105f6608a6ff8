package dev.tidemark.api;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TidemarkTest {
  private static final String MERGE =
      "INSERT INTO {{ sink('mart', 'orders', strategy: 'merge') }} SELECT * FROM {{ source('app',"
          + " 'orders', sync: {mode: 'incremental', cursor: 'n', max_window: 2}) }}";

  @TempDir Path folder;
  private Sql app;
  private Sql mart;

  @BeforeEach
  void createSource() {
    app = Sql.sqlite(folder.resolve("app.db"));
    mart = Sql.sqlite(folder.resolve("mart.db"));
    app.execute(
        "CREATE TABLE orders (id integer PRIMARY KEY, v text, n integer)",
        "CREATE INDEX by_n ON orders (n)",
        "INSERT INTO orders VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 6)");
  }

  private Tidemark.Builder shop() {
    return Tidemark.builder("shop")
        .directory(folder)
        .connection("app", Map.of("connector", "sqlite", "path", "app.db"))
        .connection("mart", Map.of("connector", "sqlite", "path", "mart.db"))
        .pipeline("orders", MERGE);
  }

  private List<String> copy() {
    return mart.rows("SELECT id || v FROM orders ORDER BY id");
  }

  @Test
  void aProjectInCodeAndTheSameProjectInAFolderShareTheirState() {
    RunResult first = shop().build().run(RunRequest.all());
    assertThat(
        first.sources(),
        contains(
            new SourceResult(
                "app.orders", Status.SUCCESS, "incremental", null, 2, null, "2", false)));
    assertThat(copy(), contains("1a", "2b"));

    Folders.write(folder.resolve("project.yml"), "name: shop");
    Folders.write(
        folder.resolve("connections.yml"),
        "app: {connector: sqlite, path: app.db}\nmart: {connector: sqlite, path: mart.db}");
    Folders.write(folder.resolve("pipelines/orders.sql"), MERGE);
    app.execute("UPDATE orders SET v = 'z', n = 7 WHERE id = 1");
    RunResult second = Tidemark.open(folder).run(RunRequest.of("orders").untilCaughtUp());

    assertThat(second.exitCode(), is(0));
    assertThat(
        second.sink("mart.orders"),
        is(new SinkResult("mart.orders", Status.SUCCESS, 2, 1, 0, second.sources())));
    assertThat(second.runId(), is(not(first.runId())));
    assertThat(copy(), contains("1z", "2b", "3c", "4d"));
  }

  @Test
  void aRequestIsImmutableAndEachOfItsSettingsCounts() {
    Tidemark shop = shop().pipeline("orders", MERGE + " WHERE v <> '{{ var('skipped') }}'").build();
    RunRequest base = RunRequest.all().withVariables(Map.of("skipped", "b"));
    RunRequest limited = base.untilCaughtUp().withMaxSlices(2).withParallelSlices(2);

    assertThat(shop.run(limited).flows().get(0).slices(), is(2));
    assertThat(copy(), contains("1a", "3c"));
    shop.run(RunRequest.all().withVariables(Map.of("skipped", "")).withRange("2", "2"));
    assertThat(copy(), contains("1a", "2b", "3c"));
    assertThat(shop.run(base.withFullRefresh()).sources().get(0).watermark(), is("2"));
  }

  @Test
  void aFailedLoadIsAResultAndLaterFlowsCanBeSkipped() {
    mart.execute("CREATE TABLE orders (id integer PRIMARY KEY, v text CHECK (v = 'a'), n integer)");
    Tidemark shop =
        shop()
            .pipeline(
                "rest", "INSERT INTO {{ sink('mart', 'one', strategy: 'replace') }} SELECT 1 AS n")
            .build();

    RunResult stopped = shop.run(RunRequest.all().withFailFast());
    RunResult continued = shop.run(RunRequest.all());

    assertThat(stopped.exitCode(), is(1));
    assertThat(
        stopped.errors().stream().map(Problem::code).toList(), contains(ErrorCode.WRITE_FAILED));
    assertThat(
        stopped.sinks().stream().map(SinkResult::status).toList(),
        contains(Status.FAILED, Status.SKIPPED));
    assertThat(
        continued.sinks().stream().map(SinkResult::status).toList(),
        contains(Status.FAILED, Status.SUCCESS));
    assertThat(copy(), is(empty()));
  }

  @Test
  void errorsInTheProjectAreThrownTogetherAndNameTheirPlace() {
    Tidemark broken =
        shop()
            .connection("app", Map.of("connector", "sqlite", "pth", "app.db"))
            .state(Map.of("backend", "postgres"))
            .build();

    TidemarkException thrown =
        assertThrows(TidemarkException.class, () -> broken.run(RunRequest.all()));

    assertThat(thrown.exitCode(), is(2));
    assertThat(
        thrown.getMessage(),
        allOf(
            containsString("(connection app). Fix: did you mean 'path'?"),
            containsString("'backend: postgres' needs 'connection'")));
    assertThrows(TidemarkException.class, () -> Tidemark.open(folder));
    assertThat(Files.exists(folder.resolve(".tidemark")), is(false));
  }

  @Test
  void aListenerHearsOfEachWarningOnceAndCanStopTheRun() {
    shop().build().run(RunRequest.all());
    app.execute("INSERT INTO orders VALUES (5, 'e', NULL)");
    List<String> heard = new CopyOnWriteArrayList<>();
    RunListener listener =
        new RunListener() {
          @Override
          public void flowStarted(List<String> sources, List<String> sinks) {
            heard.add(sources + " to " + sinks);
          }

          @Override
          public void warn(Problem warning) {
            heard.add(warning.code().id());
          }

          @Override
          public void publishing(String sink) {
            heard.add("publishing");
          }

          @Override
          public boolean isCancelled() {
            return heard.contains("publishing");
          }
        };

    RunResult result = shop().build().run(RunRequest.all().untilCaughtUp(), listener);

    assertThat(heard, contains("[app.orders] to [mart.orders]", "TM501", "publishing"));
    assertThat(
        result.warnings().stream().map(Problem::code).toList(), contains(ErrorCode.NULL_CURSORS));
    assertThat(result.exitCode(), is(3));
    assertThat(copy(), contains("1a", "2b", "3c"));
  }
}
