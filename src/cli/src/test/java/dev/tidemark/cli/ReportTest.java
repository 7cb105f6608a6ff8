package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.cli.report.ReportPage;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.RunHistory;
import dev.tidemark.state.RunRecord;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.jdbc.JdbcStateStore;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.hamcrest.Matcher;
import org.junit.jupiter.api.Test;

/** The history of runs, and what editors and shells are given. */
class ReportTest extends ProjectFixture {
  private static final String MARKUP = "<img src=x onerror=\"document.title='taken'\">";

  private void runs() {
    write(
        "connections.yml",
        "shop: {connector: sqlite, path: shop.db}\nmart: {connector: sqlite, path: mart.db}\n");
    write(
        "pipelines/a.sql",
        "INSERT INTO {{ sink('mart', 'a', strategy: 'merge') }} FROM {{ source('shop', '<script>',"
            + " sync: {mode: 'incremental', cursor: 'id', max_window: 1}) }}");
    write(
        "pipelines/b.sql",
        "INSERT INTO {{ sink('mart', 'b', strategy: 'replace') }} SELECT CAST(v AS int) AS n FROM"
            + " {{ source('shop', 'b') }}");
    Sql shop = Sql.sqlite(folder.resolve("shop.db"));
    shop.execute(
        "CREATE TABLE \"<script>\" (id integer PRIMARY KEY)",
        "INSERT INTO \"<script>\" VALUES (1), (2), (3), (4), (5)",
        "CREATE TABLE b (v text)");
    run();
    shop.execute("INSERT INTO b VALUES ('" + MARKUP.replace("'", "''") + "')");
    tidemark("run").fails(1, "TM207");
  }

  private String output(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    return new String(process.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void runsAreListedNewestFirstWithThoseThatWereKilled() {
    runs();
    crash(new FaultInjector().killedBefore("publish", 1));

    JsonNode runs = StateJson.read(tidemark("runs", "--json").succeeds().out(), JsonNode.class, "");

    assertThat(runs.findValuesAsText("exitCode"), contains("null", "1", "0"));
    assertThat(
        runs.at("/1/entities/0/watermark").asText()
            + runs.at("/1/entities/0/sinks/0/inserted")
            + runs.at("/1/entities/1/errors/0/code").asText(),
        is("21TM207"));
    assertThat(
        tidemark("runs", "--limit", "2").prints("unfinished", "shop.b TM207").out().lines().count(),
        is(3L));
  }

  @Test
  void daysThatAreTooOldAreRemovedAndALaterFormatIsRefused() {
    try (StateStore store = JdbcStateStore.sqlite(folder, "default")) {
      RunHistory history = new RunHistory(store);
      Stream.of("2024-01-01", "2024-03-31", "2024-04-01")
          .forEach(day -> history.save(new RunRecord(1, day, day + "T00:00:00Z", 1, 0, List.of())));
      assertThat(
          history.latest(9).stream().map(RunRecord::id).toList(),
          contains("2024-04-01", "2024-03-31"));
      history.save(new RunRecord(2, "later", "2024-04-01T00:00:00Z", 1, 0, List.of()));
      assertThat(
          assertThrows(TidemarkException.class, () -> history.latest(9)).getMessage(),
          containsString("upgrade Tidemark"));
    }
  }

  @Test
  void markupInANameOrAnErrorIsPlainTextInTheReport() throws IOException {
    runs();
    Path file = folder.resolve("out/report.html");

    tidemark("report", "--out", file.toString()).succeeds();

    Matcher<String> isPlain =
        allOf(
            containsString("shop.&lt;script&gt;"),
            containsString("&lt;img src=x"),
            containsString("</progress> 25%"),
            not(containsString("shop.<script")),
            not(containsString("<img")));
    assertThat(Folders.read(file), isPlain);
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/chromium")), "Chromium is not installed");
    assertThat(
        output(
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--user-data-dir=" + folder.resolve("profile"),
            "--dump-dom",
            file.toUri().toString()),
        allOf(
            isPlain,
            containsString("<title>default - Tidemark</title>"),
            containsString("<output>2 of 2</output>")));
  }

  @Test
  void lagIsAsOfTheReportAlsoForAnEntityThatHasSinceFailed() {
    runs();
    List<RunRecord> runs;
    try (StateStore store = JdbcStateStore.sqlite(folder, "default")) {
      runs = new RunHistory(store).latest(2);
    }
    Instant later = Instant.parse(runs.get(1).startedAt()).plus(Duration.ofMinutes(21));

    String page = new ReportPage("default", runs, later).html();

    assertThat(page, containsString("TM207</td><td data-sort=\"1260\">"));
  }

  @Test
  void whatNeedsAttentionComesFirstAndAFailureIsNoBackfill() {
    runs();
    Sql shop = Sql.sqlite(folder.resolve("shop.db"));
    shop.execute(
        "DELETE FROM b",
        "CREATE TABLE c (id integer PRIMARY KEY, v text)",
        "INSERT INTO c VALUES (1, '1')");
    write(
        "pipelines/c.sql",
        "INSERT INTO {{ sink('mart', 'c', strategy: 'merge') }} SELECT id, CAST(v AS int) AS n FROM"
            + " {{ source('shop', 'c', sync: {mode: 'incremental', cursor: 'id'}) }}");
    run();
    shop.execute("INSERT INTO c VALUES (2, 'two')");
    tidemark("run", "c").fails(1, "TM207");

    tidemark("report").succeeds();

    String page = Folders.read(folder.resolve(".tidemark/report.html"));
    assertThat(
        page, stringContainsInOrder("\"#e0\">shop.c<", "\"#e1\">shop.&lt;", "\"#e2\">shop.b<"));
    assertThat(page, allOf(containsString("</progress> 50%"), not(containsString("> 0%"))));
  }

  @Test
  void aBackfillThatIsStillRunningShowsItsProgress() {
    runs();
    Folders.delete(folder.resolve(".tidemark"));
    Folders.delete(folder.resolve("mart.db"));
    crash(
        new FaultInjector().killedBefore("publish", 2),
        "a",
        "--until-caught-up",
        "--parallel-slices",
        "3");

    tidemark("report").succeeds();

    assertThat(
        Folders.read(folder.resolve(".tidemark/report.html")),
        allOf(containsString(">running<"), containsString("</progress> 50%")));
  }

  @Test
  void bashCompletesVerbsAndFlags() throws IOException {
    write(
        "complete.sh",
        tidemark("completion", "bash").succeeds().out()
            + """
            try() { COMP_WORDS=(tidemark "$@"); COMP_CWORD=$#; COMP_LINE="tidemark $*"; _complete_tidemark; echo "${COMPREPLY[*]}"; }
            try ver; try verify --rep; try cdc st
            """);

    assertThat(
        output("bash", "complete.sh").lines().toList(), contains("verify", "--repair", "status"));
    tidemark("completion", "fish").fails(2, "bash or zsh");
  }
}
