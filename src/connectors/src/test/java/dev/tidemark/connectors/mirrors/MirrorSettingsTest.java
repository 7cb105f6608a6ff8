package dev.tidemark.connectors.mirrors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a mirror chooses, names and changes its tables. */
class MirrorSettingsTest extends ShopMirrorFixture {
  private List<String> targetTables() {
    return target.rows(
        "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname !~ '^(pg_|inf)' AND"
            + " tablename !~ '^tidemark_' ORDER BY 1");
  }

  @Test
  void theExampleOfTheManualRenamesMasksAndKeepsHistory() {
    source.execute(
        "CREATE TABLE \"OrderItems\" (\"ItemID\" int PRIMARY KEY, \"unit price\" int)",
        "CREATE TABLE customers (id int PRIMARY KEY, \"eMail\" text)",
        "CREATE TABLE film (id int PRIMARY KEY, title text, fulltext tsvector)",
        "CREATE TABLE tmp_x (id int)",
        "INSERT INTO \"OrderItems\" VALUES (1, 5)",
        "INSERT INTO customers VALUES (1, 'abc')",
        "INSERT INTO film VALUES (1, 'Up', 'up')");
    mirror(
        "tables: ['public.*']",
        "exclude: ['public.tmp_*']",
        "name: 'raw.{table}'",
        "naming: snake_case",
        "read: {sync: {mode: auto}}",
        "write: {on_delete: delete, schema_policy: evolve}",
        "overrides:",
        "  public.customers: {select: '* REPLACE (md5(eMail) AS eMail)'}",
        "  public.film: {read: {exclude_columns: [fulltext]}, write: {strategy: scd2}}");
    tidemark("validate").succeeds().prints("1 mirror");
    run().quietly();
    source.execute(
        "UPDATE film SET title = 'Down'",
        "DELETE FROM \"OrderItems\"",
        "INSERT INTO \"OrderItems\" VALUES (2, 6)");
    run().quietly();

    assertThat(targetTables(), contains("raw.customers", "raw.film", "raw.order_items"));
    assertThat(target.rows("SELECT item_id, unit_price FROM raw.order_items"), contains("2|6"));
    assertThat(
        target.rows("SELECT id, e_mail FROM raw.customers"),
        contains("1|900150983cd24fb0d6963f7d28e17f72"));
    assertThat(
        target.rows("SELECT title, to_jsonb(f) ->> 'fulltext' IS NULL FROM raw.film f ORDER BY 1"),
        contains("Down|t", "Up|t"));
  }

  @Test
  void withNoSettingsATableGetsWhatInitWouldChoose() {
    source.execute(
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.orders (id int PRIMARY KEY, updated_at timestamptz)",
        "CREATE TABLE codes (code text PRIMARY KEY)",
        "CREATE TABLE notes (v text)",
        "INSERT INTO sales.orders VALUES (1, '2024-01-01'), (2, NULL)",
        "INSERT INTO codes VALUES ('a')");
    mirror();

    Result result = run("--log-format", "json");

    assertThat(
        result.events("node_completed").stream()
            .filter(event -> event.has("mode"))
            .map(event -> event.path("name").asText() + " " + event.path("mode").asText())
            .toList(),
        contains("app.public.codes full", "app.public.notes full", "app.sales.orders incremental"));
    assertCopied("sales.orders", "codes", "notes");
    assertThat(
        target.rows(
            "SELECT conrelid::regclass FROM pg_constraint WHERE contype = 'p' AND"
                + " conrelid::regclass::text ~ 'codes|notes'"),
        contains("codes"));
    run();
    assertCopied("codes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "tables: [orders, 'sale.*'] | the pattern 'sale.*' matches no table",
        "exclude: [ordrs] | the pattern 'ordrs' matches no table",
        "overrides: {public.ordrs: {select: id}} | the override 'public.ordrs' matches no table",
        "name: 'raw.{table}' | public.orders and sales.orders are both copied to mart.raw.orders",
        "name: 'raw.{tabel}' | only {schema} and {table}",
        "read: {exclude_columns: [secrt]} | has the excluded column 'secrt'",
        "write: {stratgy: merge} | unknown key 'stratgy'",
        "overrides: {sales.orders: {select: 'id,, v'}} | TM110"
      })
  void aMistakeNamesItsLineAndLoadsNothing(String line, String message) {
    source.execute("CREATE SCHEMA sales");
    createTables("orders", "sales.orders");
    mirror(line);

    tidemark("run").fails(2, message, "mirrors.yml:4");

    assertThat(targetTables(), is(empty()));
  }

  @Test
  void aPipelineForTheSameTargetIsAnError() {
    createTables("orders");
    mirror();
    write(
        "pipelines/own.sql",
        "INSERT INTO {{ sink('mart', 'orders', strategy: 'replace') }} SELECT 1 AS id");

    tidemark("run").fails(2, "TM109", "pipelines/own.sql:1", "mirrors.yml:1");
  }

  @Test
  void aNewTableNeverChangesTheNameOfAnotherTablesCopy() {
    createTables("\"Orders\"");
    mirror();
    run();
    createTables("orders");

    tidemark("run").fails(2, "TM109", "public.Orders and public.orders are both copied");

    mirror("overrides: {orders: {name: new_orders}, Orders: {name: Orders}}");
    run().warns("TM538");
    assertThat(targetTables(), contains("public.Orders", "public.new_orders"));
  }

  @Test
  void aTableThatIsGoneKeepsItsCopyUntilTheWarningIsEnded() {
    createTables("a", "b");
    mirror("tables: [a, b]", "overrides: {b: {select: id}}");
    run();
    source.execute("DROP TABLE b");

    Result warned = run().warns("TM539", "app.public.b");

    assertThat(target.rows("TABLE b"), contains("1"));
    mirror();
    tidemark(PrintedFix.of(warned.err(), "TM539").command("reset", "--yes")).succeeds();
    run().quietly();
  }

  @Test
  void tablesThatFailDoNotStopTheOthersOrLoseTheirPlaceInTheLog() {
    createTables("a", "b", "c");
    mirror("read: {sync: {mode: cdc}}");
    tidemark("cdc", "setup").succeeds();
    String user = connectAsReaderOf("a, b, c");
    run();
    source.execute(
        "REVOKE SELECT ON a FROM " + user,
        "UPDATE a SET v = 'x'",
        "UPDATE b SET v = 'x'",
        "UPDATE c SET v = 'x'");
    target.execute("ALTER TABLE b ADD CONSTRAINT no_x CHECK (v <> 'x')");

    tidemark("run").fails(1, "cannot read app.public.a", "cannot write mart.b");
    assertCopied("c");

    source.execute("GRANT SELECT ON a TO " + user);
    target.execute("ALTER TABLE b DROP CONSTRAINT no_x");
    run();
    assertCopied("a", "b");
  }

  @Test
  void aSourceThatIsDownFailsItsTablesAndNotTheProjectsPipelines() {
    createTables("a");
    mirror();
    write(
        "pipelines/own.sql",
        "INSERT INTO {{ sink('mart', 'own', strategy: 'replace') }} SELECT 1 AS id");
    run("shop");
    edit(
        "connections.yml",
        app.settings(),
        app.settings().replace("port: " + app.port(), "port: " + Ports.free()));

    tidemark("run").fails(1, "TM215").prints("mart.a: FAILED");

    assertThat(target.rows("TABLE own"), contains("1"));
    tidemark("validate").succeeds();
    tidemark("validate", "--connect").fails(1, "TM215");
    tidemark("runs").prints("app.public.a TM215");
  }

  @Test
  void everyVerbTakesTheMirrorOrOneOfItsTables() {
    createTables("a", "b");
    mirror("read: {sync: {mode: cdc}}");

    String script = tidemark("cdc", "setup", "--dry-run").succeeds().out();
    assertThat(source.rows("TABLE pg_publication"), is(empty()));
    source.execute(script);
    tidemark("cdc", "setup", "shop").succeeds().prints("Ready");

    run("public.a");
    assertThat(targetTables(), contains("public.a"));
    run("shop");
    assertThat(
        tidemark("plan", "b").succeeds().out(),
        allOf(containsString("mart.b"), not(containsString("mart.a"))));
    tidemark("verify", "shop.public.a").succeeds().prints("mart.a");
    tidemark("cdc", "status", "a").succeeds().prints("app.public.a");
    tidemark("state", "show", "shop").succeeds().prints("app.public.a", "app.public.b");
    tidemark("state", "clear", "shop", "--yes").fails(2, "name a table");
    tidemark("reset", "b", "--yes").succeeds().prints("app.public.b");
    tidemark("cdc", "drop", "shop", "--yes").succeeds().prints("Dropped the slot");
    tidemark("run", "shopp").fails(2, "did you mean 'shop'");
  }

  @Test
  void oneKindOfWarningForManyTablesIsPrintedOnceOrSilenced() {
    for (String table : List.of("a", "b", "c", "d")) {
      source.execute(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, updated_at timestamptz NOT NULL)");
    }
    mirror();

    assertThat(
        run()
            .warns("TM506", "3 more tables: app.public.b, app.public.c, app.public.d")
            .err()
            .lines()
            .count(),
        is(1L));
    write("project.yml", "warnings: {silence: [TM506]}");
    tidemark("plan").succeeds().quietly();
    run("--full-refresh").quietly();
    write("project.yml", "warnings: {silence: [TM211]}");
    tidemark("run").fails(2, "not the code of a warning");
  }

  @Test
  void copiedConstraintsFollowRenamedColumnsAndNewEnumLabels() {
    source.execute(
        "CREATE TYPE size AS ENUM ('s', 'l')",
        "CREATE TABLE t (\"Id\" int PRIMARY KEY, \"SkuCode\" text NOT NULL UNIQUE, size size, sizes"
            + " size[], hidden text UNIQUE, n int)",
        "CREATE INDEX ON t (n, size)",
        "CREATE INDEX ON t (lower(hidden))",
        "INSERT INTO t VALUES (1, 'a', 's', '{l}', 'h', 1)");
    mirror("naming: snake_case", "constraints: copy", "read: {exclude_columns: [hidden]}");
    run();
    source.execute(
        "ALTER TYPE size ADD VALUE 'm' BEFORE 'l'",
        "INSERT INTO t VALUES (2, 'b', 'm', '{m}', 'i', 2)");
    run();

    assertThat(target.rows("TABLE t ORDER BY 1"), contains("1|a|s|{l}|1", "2|b|m|{m}|2"));
    assertThat(target.value("SELECT enum_range(NULL::size)"), is("{s,m,l}"));
    assertThat(
        target.rows(
            "SELECT attname, atttypid::regtype, attnotnull FROM pg_attribute WHERE attrelid ="
                + " 't'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"),
        contains(
            "id|integer|t", "sku_code|text|t", "size|size|f", "sizes|size[]|f", "n|integer|f"));
    assertThat(
        target.rows(
            "SELECT regexp_replace(indexdef, 'INDEX .* btree ', '') FROM pg_indexes WHERE tablename"
                + " = 't' ORDER BY 1"),
        contains("CREATE (n, size)", "CREATE UNIQUE (id)", "CREATE UNIQUE (sku_code)"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "sqlite", "mysql"})
  void otherDatabasesEnforceTheCopiedConstraintsToo(String connector) {
    assumeTrue(!connector.equals("mysql") || MariaDbServer.isAvailable());
    MariaDb server = connector.equals("mysql") ? MariaDbServer.shared().newDatabase() : null;
    Sql copy =
        server != null
            ? server.sql()
            : connector.equals("duckdb")
                ? Sql.duckdb(folder.resolve("c.db"))
                : Sql.sqlite(folder.resolve("c.db"));
    edit(
        "connections.yml",
        mart.settings(),
        server != null ? server.settings() : "connector: " + connector + ", path: c.db");
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, sku int NOT NULL UNIQUE)",
        "INSERT INTO t VALUES (1, 1)");
    mirror("write: {constraints: copy}");
    run();
    run();

    for (String row : List.of("(1, 2)", "(2, 1)", "(2, NULL)")) {
      assertThrows(RuntimeException.class, () -> copy.execute("INSERT INTO t VALUES " + row), row);
    }
    assertThat(copy.rows("SELECT * FROM t"), contains("1|1"));
  }

  @Test
  void aSecretIsUsedButNeitherShownNorStored() {
    createTables("a");
    mirror(
        "overrides: {a: {select: \"id, md5(v || '{{ secret('TIDEMARK_TEST_PASSWORD') }}') AS"
            + " v\"}}");
    run();
    assertThat(
        target.value("SELECT v FROM a"),
        is(source.value("SELECT md5('a" + PostgresServer.PASSWORD + "')")));

    mirror(
        "overrides: {a: {select: \"id, CAST(v || {{ secret('TIDEMARK_TEST_PASSWORD') }} AS int) AS"
            + " v\", name: other}}");
    tidemark("run").fails(1, "TM207", "a***");

    tidemark("report").succeeds();
    String stored =
        tidemark("runs", "--json").out() + Folders.read(folder.resolve(".tidemark/report.html"));
    assertThat(stored, allOf(containsString("a***"), not(containsString(PostgresServer.PASSWORD))));
  }

  @Test
  void aPipelineThatSharesATableWaitsWhileTheMirrorCannotPlanIt() {
    createTables("a");
    mirror("read: {exclude_columns: [v]}");
    write(
        "pipelines/own.sql",
        "INSERT INTO {{ sink('lake', 'a', strategy: 'replace') }} FROM {{ source('app', 'public.a')"
            + " }}");
    String down = mart.settings().replace("port: " + mart.port(), "port: " + Ports.free());
    for (int round = 0; round < 2; round++) {
      edit("connections.yml", mart.settings(), down);
      tidemark("run").fails(1, "TM215").prints("lake.a: FAILED");
      edit("connections.yml", down, mart.settings());
      run();
    }

    assertThat(parquet("lake/a", "FROM files"), contains("1"));
  }

  @Test
  void aTableThatLosesItsCursorKeepsTheRowsThatWereAppended() {
    source.execute(
        "CREATE TABLE a (id int PRIMARY KEY, updated_at timestamptz NOT NULL)",
        "INSERT INTO a VALUES (1, '2024-01-01')");
    mirror("write: {strategy: append, duplicates: accept}");
    run();
    source.execute("DELETE FROM a", "ALTER TABLE a RENAME updated_at TO at");

    tidemark("run").fails(2, "would delete the older rows of mart.a");

    assertThat(target.rows("SELECT id FROM a"), contains("1"));
  }
}
