package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the examples of the how-to pages, on a server of the test in place of the one that they
 * name.
 */
class HowToTest extends DocsFixture {
  private final PostgresDb app = PostgresServer.shared().newDatabase();
  private final PostgresDb mart = PostgresServer.shared().newDatabase();

  @BeforeEach
  void createTheShop() {
    app.sql()
        .execute(
            "CREATE TABLE orders (order_id int PRIMARY KEY, note text)",
            "CREATE TABLE customers (id int PRIMARY KEY, email text, card text, password_hash"
                + " text)",
            "CREATE TABLE film (id int PRIMARY KEY, fulltext text)",
            "CREATE TABLE tmp_1 (id int)",
            "INSERT INTO orders VALUES (1, 'a'), (2, 'b')",
            "INSERT INTO customers VALUES (1, 'a@example.com', '1234567890', 'hash')");
  }

  @AfterEach
  void dropSlots() {
    app.dropSlots();
  }

  private void connect() {
    write(
        "connections.yml",
        "app: {"
            + app.settings()
            + "}\nmart: {"
            + mart.settings()
            + "}\nlake: {connector: localfiles, root: lake}");
  }

  /**
   * Runs a command line. One that would stay up is stopped as by SIGTERM, after it has committed
   * once.
   */
  private Result runBriefly(String line) {
    String[] words =
        line.replaceAll("^.*?tidemark |--project \\S+|'", "")
            .replace("9464", "" + Ports.free())
            .replace("0.0.0.0", "127.0.0.1")
            .strip()
            .split(" +");
    return tidemark(
            line.contains("--every")
                ? new FaultInjector().cancelledAfter("publish", 1)
                : new FaultInjector(),
            words)
        .succeeds();
  }

  @ParameterizedTest
  @CsvSource({"README, 1", "mirrors, 0"})
  void threeCommandsMirrorADatabase(String page, int number) {
    for (String line : example(page, "sh", number).lines().toList()) {
      runBriefly(
          line.replace("init shop", "init " + folder)
              .replaceFirst("jdbc:[^']*", app.sql().url())
              .replace("shop/lake", folder + "/lake"));
    }

    tidemark("verify", "customers").succeeds().prints("target.public.customers");
  }

  @Test
  void theFullExampleOfAMirror() {
    connect();
    write("mirrors.yml", example("mirrors", "yaml", 0));

    run().quietly();

    assertThat(
        mart.sql().rows("SELECT email FROM raw.customers"),
        is(app.sql().rows("SELECT encode(sha256('a@example.com'), 'hex')")));
    assertThat(mart.sql().rows("TABLE raw.orders ORDER BY 1"), contains("1|a", "2|b"));
  }

  @ParameterizedTest
  @CsvSource({"mirrors.yml, yaml", "pipelines/customers.sql, sql"})
  void aColumnIsMasked(String file, String language) {
    connect();
    write(file, example("masking", language, 0).replace("EMAIL_SALT", "TIDEMARK_TEST_PASSWORD"));

    run();

    String expected =
        "SELECT 1, encode(sha256('a@example.com" + PostgresServer.PASSWORD + "'), 'hex'), '7890'";
    assertThat(mart.sql().rows("TABLE customers"), is(app.sql().rows(expected)));
  }

  @Test
  void aChangeFeedIsReplayed() {
    connect();
    write("pipelines/feed.sql", example("cdc", "sql", 0));
    tidemark("cdc", "setup").succeeds();
    run();
    app.sql().execute("DELETE FROM orders WHERE order_id = 1", "UPDATE orders SET note = 'c'");
    run();

    assertThat(
        parquet("lake", example("cdc", "sql", 1).replace("FROM feed", "FROM files")),
        contains("2|c"));
  }

  @Test
  void theCommandsOfServicesAndSchedulers() {
    connect();
    write("mirrors.yml", example("airflow-dbt", "yaml", 0));
    write(
        "project.yml",
        example("production", "yaml", 2)
            .replace("${ALERT_URL}", "http://127.0.0.1:" + Ports.free()));
    String service =
        example("production", "ini", 0).replaceFirst("(?s).*ExecStart=(.*?)\n.*", "$1");
    String container =
        example("production", "yaml", 0)
            .lines()
            .findFirst()
            .orElseThrow()
            .replaceAll("args: |[\\[\\],\"]", "");
    String task =
        example("airflow-dbt", "python", 0).replaceFirst("(?s).*?bash_command=\"(.*?)\".*", "$1");

    Stream.of(example("production", "sh", 0).strip(), service, container, task)
        .forEach(this::runBriefly);

    assertThat(
        mart.sql()
            .rows(
                "SELECT order_id FROM raw.orders WHERE greatest(_loaded_at, _deleted_at) < now()"
                    + " ORDER BY 1"),
        contains("1", "2"));
  }

  @Test
  void promtoolAcceptsTheAlertRules() throws Exception {
    String promtool = System.getenv("TIDEMARK_PROMTOOL");
    assumeTrue(promtool != null, "set TIDEMARK_PROMTOOL to check the rules with it");
    write("rules.yml", example("production", "yaml", 1));

    Process check =
        new ProcessBuilder(promtool, "check", "rules", folder + "/rules.yml")
            .redirectErrorStream(true)
            .start();

    assertThat(
        new String(check.getInputStream().readAllBytes(), UTF_8),
        containsString("SUCCESS: 3 rules found"));
  }
}
