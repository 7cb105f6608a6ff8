package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;

import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommandLineTest extends ProjectFixture {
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
    Result result = answering("", new FaultInjector(), "run", "orders").succeeds();

    assertThat(
        result.err(),
        allOf(
            containsString("shop.orders: 60 rows, "),
            containsString("/s"),
            endsWith("\r\u001b[K")));
  }
}
