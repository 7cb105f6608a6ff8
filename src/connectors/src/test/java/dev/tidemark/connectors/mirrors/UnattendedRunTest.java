package dev.tidemark.connectors.mirrors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.cli.Cli;
import dev.tidemark.cli.CommandContext;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs that repeat, with their metrics and their webhook. */
class UnattendedRunTest extends ShopMirrorFixture {
  private static final String AWKWARD = "\"we\"\"ird\\ {x}\nname\"";

  private final List<JsonNode> posts = new CopyOnWriteArrayList<>();
  private final AtomicBoolean stop = new AtomicBoolean();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private volatile int answer = 200;
  private HttpServer webhook;
  private CompletableFuture<Integer> exit;

  @BeforeEach
  void startWebhook() throws IOException {
    webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext(
        "/",
        request -> {
          JsonNode body = new ObjectMapper().readTree(request.getRequestBody());
          if (answer == 200) {
            posts.add(body);
          }
          request.sendResponseHeaders(answer, -1);
          request.close();
        });
    webhook.start();
    write(
        "project.yml",
        "notify: {webhook: 'http://127.0.0.1:" + webhook.getAddress().getPort() + "/t0ken'}");
  }

  @AfterEach
  void stopAll() {
    stop.set(true);
    Optional.ofNullable(exit).ifPresent(CompletableFuture::join);
    webhook.stop(0);
  }

  private void start(String... flags) {
    Terminal terminal =
        new Terminal(
            new BufferedReader(Reader.nullReader()),
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            false,
            false);
    String[] line =
        Stream.concat(
                Stream.of("run", "--every", "50ms", "--project", folder.toString()),
                Stream.of(flags))
            .toArray(String[]::new);
    CommandContext context =
        new CommandContext(runner(), terminal, UnaryOperator.identity(), stop::get);
    exit =
        CompletableFuture.supplyAsync(
            () -> Cli.run(context, line), work -> new Thread(work).start());
  }

  private void await(BooleanSupplier condition) {
    Instant end = Instant.now().plusSeconds(60);
    while (!condition.getAsBoolean()) {
      assertThat(out + "\n" + err, !exit.isDone() && Instant.now().isBefore(end), is(true));
      LockSupport.parkNanos(20_000_000);
    }
  }

  private List<String> events() {
    return posts.stream()
        .map(post -> post.path("event").asText() + " " + post.findValuesAsText("name"))
        .toList();
  }

  private static String get(int port, String path) {
    try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    } catch (IOException notUp) {
      return "";
    }
  }

  @Test
  void aFailingTableIsReportedOnceWhileTheOthersKeepFollowingTheirLog() {
    createTables("a", "b");
    mirror("read: {sync: {mode: cdc}}");
    tidemark("cdc", "setup").succeeds();
    start();
    await(() -> out.toString().contains("mart.b"));
    target.execute("ALTER TABLE a ADD CONSTRAINT fit CHECK (v <> 'private value')");

    source.execute("UPDATE a SET v = 'private value'");
    await(() -> err.toString().split("TM211", -1).length > 3);
    source.execute("UPDATE b SET v = 'later'");
    await(() -> target.value("SELECT v FROM b").equals("later"));
    target.execute("ALTER TABLE a DROP CONSTRAINT fit");
    await(() -> posts.size() == 2);
    stop.set(true);

    assertThat(exit.join(), is(0));
    assertCopied("a", "b");
    assertThat(events(), contains("failing [app.public.a]", "recovered [app.public.a]"));
    assertThat(
        posts.get(0).path("text").asText(), containsString("app.public.a started failing. TM211"));
    assertThat(posts.toString(), not(containsString("private value")));
  }

  @Test
  void idleRunsPrintNothingAndShareOneRecordOfTheHistory() {
    source.execute(
        "CREATE TABLE a (id int PRIMARY KEY, updated_at timestamptz)",
        "INSERT INTO a VALUES (1, '2024-01-01')");
    mirror();
    start("--log-format", "json");
    await(() -> out.toString().split("run_completed", -1).length > 10);
    stop.set(true);

    assertThat(exit.join(), is(0));
    assertThat(tidemark("runs").out().lines().count(), is(2L));
    assertThat(out.toString().split("TM506", -1).length, is(2));
    assertThat(posts, is(empty()));
  }

  @Test
  void aProjectThatBreaksLaterIsSurvivedButOneThatStartsBrokenIsNot() {
    createTables("a");
    mirror("tables: [nothing]");
    tidemark("run", "--every", "1s").fails(2, "matches no table");
    tidemark("run", "--every", "1s", "--full-refresh").fails(2, "again on every run");
    mirror();
    start();
    await(() -> out.toString().contains("mart.a"));

    mirror("tables: [nothing]");
    await(() -> posts.size() == 1);
    mirror();
    await(() -> posts.size() == 2);

    assertThat(events(), contains("failing [project]", "recovered [project]"));
  }

  @Test
  void separateRunsRememberWhatTheWebhookWasToldAndNeverFailBecauseOfIt() {
    createTables("a");
    mirror();
    run();
    target.execute("ALTER TABLE a ADD CONSTRAINT fit CHECK (v <> 'a') NOT VALID");
    tidemark("run").fails(1, "TM211");
    tidemark("run").fails(1, "TM211");
    target.execute("ALTER TABLE a DROP CONSTRAINT fit");
    answer = 503;
    assertThat(run().warns("TM543", "status 503").err(), not(containsString("t0ken")));
    answer = 200;
    run();
    run();

    assertThat(events(), contains("failing [app.public.a]", "recovered [app.public.a]"));
  }

  @Test
  void theMetricsOfAwkwardNamesPassPromtool() throws Exception {
    createTables("a", AWKWARD);
    mirror("read: {sync: {mode: cdc}}");
    tidemark("cdc", "setup").succeeds();
    int port = Ports.free();
    Path file = folder.resolve("tidemark.prom");
    start("--metrics-port", "" + port, "--metrics-file", file.toString());
    String written =
        "tidemark_rows_written_total{entity=\"app.public.a\",project=\"default\",sink=\"mart.a\"} ";
    await(() -> get(port, "/metrics").contains(written + "1.0"));
    source.execute("INSERT INTO a VALUES (2, 'b'), (3, 'c')");
    await(() -> get(port, "/metrics").contains(written + "3.0"));
    assertThat(get(port, "/healthz"), containsString("healthy"));
    tidemark("run", "--metrics-port", "" + port).fails(2, "cannot serve metrics");
    stop.set(true);
    exit.join();

    assertThat(
        Folders.read(file),
        allOf(
            containsString(written + "3.0"),
            containsString("tidemark_lag_seconds{entity=\"app.public.a\""),
            containsString("tidemark_last_success_timestamp_seconds{entity=\"app.public.a\""),
            containsString("tidemark_retained_log_bytes{entity=\"app.public.a\"")));
    String promtool = System.getenv("TIDEMARK_PROMTOOL");
    assumeTrue(promtool != null, "set TIDEMARK_PROMTOOL to check the metrics with it");
    Process check =
        new ProcessBuilder(promtool, "check", "metrics")
            .redirectInput(file.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(check.getInputStream().readAllBytes(), UTF_8), check.waitFor(), is(0));
  }

  @Test
  void aFailedRunsMetricsKeepTheTimeOfTheLastSuccess() {
    createTables("a");
    mirror();
    Path file = folder.resolve("tidemark.prom");
    run();
    target.execute("ALTER TABLE a ADD CHECK (v <> 'a') NOT VALID");

    tidemark("run", "--metrics-file", file.toString()).fails(1, "TM211");

    String labels = "\\{entity=\"app.public.a\",project=\"default\"} ";
    assertThat(
        Folders.read(file),
        matchesPattern(
            "(?s).*tidemark_failing"
                + labels
                + "1.0.*success_timestamp_seconds"
                + labels
                + "\\d\\.\\d+E9.*"));
  }
}
