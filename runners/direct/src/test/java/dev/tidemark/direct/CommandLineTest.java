package dev.tidemark.direct;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;

import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommandLineTest extends ProjectTest {
  @BeforeEach
  void init() {
    tidemark("init").succeeds().prints("Wrote the quickstart project");
  }

  @Test
  void validateAndPlanChangeNothing() {
    List<String> before = listing("");

    tidemark("validate", "--connect")
        .succeeds()
        .quietly()
        .prints("valid: 3 pipelines, 3 sources, 4 sinks");
    tidemark("plan", "orders")
        .succeeds()
        .prints(
            "shop.orders: incremental on updated_at (timestamp), watermark none, about 60 rows",
            "-> warehouse.orders: merge on order_id");
    tidemark("state", "show", "--json").succeeds().prints("[]");

    assertThat(listing(""), is(before));
  }

  @Test
  void aPipelineIsChosenByNameOrTag() {
    write("pipelines/configs/products.yml", "tags: [catalogue]");

    assertThat(
        run("--select", "tag:catalogue").out(),
        matchesPattern("warehouse.products: 10 read[^\n]*\n"));
    assertThat(
        run("customers", "--", "--targetParallelism=1").out(),
        matchesPattern("warehouse.customers: 12 read[^\n]*\n"));
  }

  @Test
  void jsonEventsAreOneObjectALine() {
    Result result = run("orders", "--log-format", "json").quietly();

    assertThat(
        result.events("").stream().map(event -> event.path("event").asText()).distinct().toList(),
        contains(
            "run_started", "node_started", "node_progress", "node_completed", "run_completed"));
    result
        .events("")
        .forEach(
            event ->
                assertThat(
                    event.path("runId").asText() + " " + Instant.parse(event.path("at").asText()),
                    matchesPattern(RunIdentity.PATTERN + " .*")));
    assertThat(
        describe(result),
        contains(
            "SourceLoad shop.orders success 60 null 2025-03-25T08:46:47.000000 true",
            "SinkWrite warehouse.orders success 60 null 2025-03-25T08:46:47.000000 true",
            "SinkWrite lake.orders_log success 60 null 2025-03-25T08:46:47.000000 true"));
  }

  @Test
  void aFailureIsAnEventWithItsCodeAndMessage() {
    edit("data/products.csv", "8.50", "8.505");

    Result result =
        tidemark("run", "products", "--log-format", "json")
            .fails(1, "column 'price' holds '8.505'", "(data/products.csv:2)");

    assertThat(
        describe(result),
        contains(
            "SourceLoad shop.products failed 0 TM206 null false",
            "SinkWrite warehouse.products skipped 0 null null false"));
    assertThat(
        result.events("node_completed").get(0).path("errorMessage").asText(),
        containsString("Fix: "));
    assertThat(result.events("run_completed").get(0).path("exitCode").asInt(), is(1));
  }

  private static List<String> describe(Result result) {
    return result.events("node_completed").stream()
        .map(
            event ->
                Stream.of("kind", "name", "status", "rows", "errorCode", "watermark", "caughtUp")
                    .map(field -> event.get(field).asText())
                    .collect(joining(" ")))
        .toList();
  }

  @Test
  void aTerminalShowsProgressAndClearsIt() {
    Result result = answering("", new Faults(), "run", "orders").succeeds();

    assertThat(
        result.err(),
        allOf(
            containsString("shop.orders: 60 rows, "),
            containsString("/s"),
            endsWith("\r\u001b[K")));
  }

  private PostgresDb fillIn(String template) {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE orders (id int PRIMARY KEY, updated_at timestamptz)",
            "INSERT INTO orders VALUES (1, '2024-01-01')");
    Folders.delete(folder);
    tidemark("init", "--template", template).succeeds();
    String yaml = Folders.read(folder.resolve("connections.yml"));
    write(
        "connections.yml",
        yaml.replace("localhost", "127.0.0.1\n  port: " + db.port())
            .replaceAll("database: \\w+", "database: " + db.name())
            .replaceAll("user: \\w+", "user: postgres")
            .replaceAll("\\w+_PASSWORD", "TIDEMARK_TEST_PASSWORD"));
    return db;
  }

  @Test
  void thePostgresTemplateWorksOnceItsServersAreFilledIn() {
    PostgresDb db = fillIn("postgres");

    run().warns("TM506", "CREATE INDEX");

    assertThat(db.sql().rows("SELECT id FROM mirror.orders"), contains("1"));
  }

  @Test
  void theCdcTemplateKeepsAMirrorAndAHistory() {
    PostgresDb db = fillIn("cdc");
    tidemark("cdc", "setup").succeeds();
    run();
    db.sql().execute("UPDATE orders SET id = 2");

    run().quietly();

    tidemark("cdc", "drop", "app.public.orders", "--yes").succeeds();
    Sql warehouse = Sql.duckdb(folder.resolve("out/warehouse.duckdb"));
    assertThat(warehouse.rows("SELECT id FROM orders"), contains("2"));
    assertThat(
        warehouse.rows("SELECT id, is_current FROM order_history ORDER BY id"),
        contains("1|false", "2|true"));
  }
}
