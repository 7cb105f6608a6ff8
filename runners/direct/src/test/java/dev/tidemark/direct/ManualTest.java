package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Runs the examples of the docs as they are written there, but for the servers that they name. */
class ManualTest extends DocsFixture {
  private static final String BOARD = "\nboard: {connector: duckdb, path: board.duckdb}\n";

  /** Gives a connection the settings of a test's server, and keeps its others. */
  @SuppressWarnings("unchecked")
  private static String aim(String yaml, String connection, String settings) {
    Load load = new Load(LoadSettings.builder().build());
    Map<String, Map<String, Object>> all =
        (Map<String, Map<String, Object>>) load.loadFromString(yaml);
    all.get(connection).putAll((Map<String, Object>) load.loadFromString("{" + settings + "}"));
    return new Dump(DumpSettings.builder().build()).dumpToString(all);
  }

  private void aim(String connection, String settings) {
    write(
        "connections.yml",
        aim(Folders.read(folder.resolve("connections.yml")), connection, settings));
  }

  private void copy(String connection, String entity) {
    write(
        "pipelines/orders.sql",
        "INSERT INTO {{ sink('board', 'copy', duplicates: 'accept') }} FROM {{ source('"
            + connection
            + "', '"
            + entity
            + "') }}");
  }

  private List<String> board(String query) {
    return Sql.duckdb(folder.resolve("board.duckdb")).rows(query);
  }

  private static PostgresDb orders(int rows) {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE orders (order_id int PRIMARY KEY, note text, updated_at timestamp)",
            "INSERT INTO orders SELECT i, 'a', timestamp '2025-02-27' + i * interval '1 day' FROM"
                + " generate_series(1, "
                + rows
                + ") i");
    return db;
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() {
    List<String> broken = new ArrayList<>();
    for (Path page :
        Stream.concat(
                Folders.files(ROOT.resolve("docs"), ".md").stream(),
                Stream.of(ROOT.resolve("README.md")))
            .toList()) {
      for (MatchResult link : find("]\\((?!https?:)([^)#]*)#?([^)]*)\\)", page)) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String heading =
            "(?im)^#+ \\W*"
                + link.group(2).replaceAll("(?<=\\w)", "'?").replace("-", "\\W+")
                + "\\W*$";
        if (!Files.exists(target)
            || (!link.group(2).isEmpty() && find(heading, target).isEmpty())) {
          broken.add(page + link.group());
        }
      }
    }
    assertThat(broken, is(empty()));
  }

  @Test
  void theQuickstartAndItsChecks() {
    tidemark("init", folder.toString()).succeeds();
    write("pipelines/configs/orders.yml", example("checks", "yaml", 0));
    run("--select", "tag:sales").warns("freshness").prints("warehouse.orders: 60 read");
    List<String> shown = example("README", "console", 0).lines().toList();
    String[] sed = shown.get(0).split("'")[1].split("/");
    write(
        "data/orders.csv",
        Folders.read(folder.resolve("data/orders.csv"))
            .replaceFirst(
                "(?m)(" + sed[1] + ".*)" + sed[3].replaceAll("\\\\([()])", "$1"),
                "$1" + sed[4].replace("\\1", "$2")));

    assertThat(
        untimed(command(shown.get(1)).succeeds().out().lines()),
        is(untimed(shown.stream().skip(2))));
  }

  @Test
  void thePipelineOfTheReadme() {
    write(
        "connections.yml",
        "app: {" + orders(3).settings() + "}" + BOARD.replace("board:", "warehouse:"));
    write("pipelines/orders.sql", example("README", "sql", 0));
    run();
    run().prints("0 read");
    assertThat(board("SELECT order_id FROM orders ORDER BY 1"), contains("1", "2", "3"));
  }

  @Test
  void parcelsGoIntoATableAndIntoPartitionsOfABucket() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE SCHEMA ship",
            "CREATE TABLE ship.parcels AS SELECT 7::bigint AS parcel_no, 1500 AS grams, timestamp"
                + " '2025-01-02 03:04' AS scanned_at, 'north' AS depot");
    write("connections.yml", aim(example("projects", "yaml", 0), "depot", db.settings()));
    write("pipelines/parcels.sql", example("projects", "sql", 0));
    run();
    assertThat(board("SELECT parcel_no, kilos FROM parcels_now"), contains("7|1.5"));

    aim("depot", "entities: {}");
    write("pipelines/parcels.sql", example("projects", "sql", 0) + example("cursors", "sql", 0));
    run().prints("0 read");

    S3Server server = S3Server.shared();
    String bucket = server.newBucket();
    write(
        "connections.yml",
        example("object-stores", "yaml", 0).replaceAll("\\$\\{\\w+}", "unused")
            + "depot: {"
            + db.settings()
            + "}");
    aim("lake", server.settings(bucket));
    write("pipelines/parcels.sql", example("object-stores", "sql", 0));
    run();
    assertThat(
        parquet(
            server.folderOf(bucket) + "/parcels/depot=north/day=2025-01-02",
            "SELECT grams FROM files"),
        contains("1500"));
  }

  @Test
  void aBackfillWithItsStateOnAServer() {
    PostgresDb db = orders(9);
    for (String line : example("state", "yaml", 0).lines().skip(1).sorted().toList()) {
      write("project.yml", "name: shop\n" + line);
      write(
          "connections.yml",
          "ops: {"
              + db.settings()
              + ", entities: {orders: {read: {"
              + example("cursors", "yaml", 0).strip()
              + "}}}}"
              + BOARD);
      copy("ops", "orders");
      tidemark("validate").succeeds();
    }
    edit(
        "connections.yml",
        example("cursors", "yaml", 0).strip(),
        example("backfills", "yaml", 0).strip());

    run("--until-caught-up");
    command(example("backfills", "sh", 0)).succeeds().prints("8 read");

    assertThat(board("SELECT count(*), sum(order_id) FROM copy"), contains("9|45"));
  }

  @Test
  void theTemplateWithACursor() {
    PostgresDb target = PostgresServer.shared().newDatabase();
    tidemark("init", folder.toString(), "--template", "postgres").succeeds();
    aim("app", orders(2).settings());
    aim("warehouse", target.settings());
    run();
    assertThat(
        target.sql().rows("SELECT order_id FROM mirror.orders ORDER BY 1"), contains("1", "2"));
    assertThat(parquet("out/lake", "SELECT order_id FROM files ORDER BY 1"), contains("1", "2"));
  }

  @Test
  void theTemplateWithAChangeLog() {
    PostgresDb db = orders(2);
    List<String> lines = example("cdc", "sh", 0).lines().toList();
    try {
      command(lines.get(0).replace("changes", folder.toString())).succeeds();
      aim("app", db.settings());
      lines.stream().skip(1).forEach(line -> command(line).succeeds());
      db.sql().execute("DELETE FROM orders WHERE order_id = 1");
      run();
    } finally {
      db.dropSlots();
    }
    assertThat(
        Sql.duckdb(folder.resolve("out/warehouse.duckdb"))
            .rows(
                "SELECT order_id, is_current, (SELECT list(order_id) FROM orders) FROM"
                    + " order_history ORDER BY 1"),
        contains("1|false|[2]", "2|true|[2]"));
  }

  @Test
  void theLakeTemplateNeedsNoServer() {
    List<String> lines = example("lake-tables", "sh", 0).lines().toList();
    command(lines.get(0).replace("teashop", folder.toString())).succeeds();
    command(lines.get(1))
        .succeeds()
        .quietly()
        .prints("ice.shop.orders: 6 read, 6 inserted", "delta.shop.orders: 6 read, 6 inserted");
    edit("data/orders.csv", "paid,2025-03-05,2025-03-05", "shipped,2025-03-05,2025-03-06");
    run().prints("ice.shop.orders: 1 read, 0 inserted, 1 updated");
    command(lines.get(2))
        .succeeds()
        .prints("delta.shop.orders: rewrote 2 files as 1 file; expired 0 snapshots");
    tidemark("verify").succeeds();
  }

  @ParameterizedTest
  @CsvSource({"README, 1", "lake-tables, 0"})
  void aChangeLogIsKeptInALakeTable(String page, int number) {
    PostgresDb db = orders(3);
    write("connections.yml", aim(example("lake-tables", "yaml", 0), "app", db.settings()) + BOARD);
    write("pipelines/lake.sql", example(page, "sql", number));
    try {
      tidemark("cdc", "setup").succeeds();
      run();
      db.sql().execute("DELETE FROM orders WHERE order_id = 1");
      copy("ice", "shop.orders");
      run();
    } finally {
      db.dropSlots();
    }
    assertThat(board("SELECT order_id FROM copy ORDER BY 1"), contains("2", "3"));
  }

  @ParameterizedTest
  @CsvSource({"lake-tables, 1, silver", "iceberg, 0, prod", "iceberg, 0, team", "delta, 0, fabric"})
  void theConnectionsOfLakesAreValid(String page, int number, String connection) {
    write(
        "connections.yml",
        example(page, "yaml", number).replaceAll("\\$\\{\\w+}", "unused") + BOARD);
    copy(connection, "shop.orders");
    tidemark("validate").succeeds().quietly();
  }

  @Test
  void deletesHistoryAndRepair() {
    PostgresDb db = orders(3);
    write("connections.yml", "app: {" + db.settings() + "}" + BOARD.replace("board:", "mart:"));
    write(
        "pipelines/orders.sql",
        "INSERT INTO ["
            + example("history", "sql", 0)
            + ", "
            + example("history", "sql", 1)
            + "] FROM {{ source('app', 'orders') }}");
    run();
    db.sql().execute("DELETE FROM orders WHERE order_id = 1");
    List<String> lines =
        example("verify", "console", 0).lines().filter(line -> line.startsWith("$")).toList();

    assertThat(command(lines.get(0)).prints("  extra: order_id = 1").exit(), is(1));
    command(lines.get(1)).succeeds();

    assertThat(
        board(
            "SELECT order_id FROM orders WHERE _deleted_at IS NOT NULL UNION ALL SELECT order_id"
                + " FROM order_history WHERE NOT is_current"),
        contains("1", "1"));
  }

  @Test
  void foldersOfText() throws IOException {
    write("connections.yml", example("text-files", "yaml", 0) + BOARD);
    write(
        "orders/may.csv",
        "id,total,placed\n" + "1,2.50,01/05/2024\n".repeat(410) + "411,n/a,02/05/2024\n");
    copy("inbox", "orders");
    run();
    assertThat(
        board("SELECT count(*), sum(total), max(placed) FROM copy"),
        contains("410|1025.00|2024-05-01"));
    assertThat(
        Folders.read(Folders.files(folder.resolve(".tidemark/rejects"), ".rejects").get(0)),
        is(example("text-files", "json", 0)));

    write("connections.yml", aim(example("files", "yaml", 0) + BOARD, "inbox", "root: drop"));
    edit("pipelines/orders.sql", "'copy'", "'dropped'");
    write("drop/orders/2024/old.csv", "id\n1\n");
    write("drop/orders/2024/young.csv", "id\n2\n");
    Files.setLastModifiedTime(
        folder.resolve("drop/orders/2024/old.csv"), FileTime.fromMillis(1000));
    run();
    assertThat(board("FROM dropped"), contains("1"));
  }

  @Test
  void otherDatabases() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql().execute("CREATE TABLE orders AS SELECT 5 AS id");
    write("connections.yml", example("mysql", "yaml", 0) + example("databases", "yaml", 0) + BOARD);
    aim("shop", db.settings());
    aim(
        "legacy",
        "url: 'jdbc:h2:mem:manual;DB_CLOSE_DELAY=-1', password: p, driver_jar: '"
            + org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().getPath()
            + "'");
    write(
        "pipelines/a.sql",
        "INSERT INTO {{ sink('legacy', 'orders') }} FROM {{ source('shop', 'orders') }}");
    copy("legacy", "orders");
    run();
    assertThat(board("FROM copy"), contains("5"));
  }

  @Test
  void sqlServer() {
    SqlServerDb db = SqlServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE SCHEMA sales",
            "CREATE TABLE sales.orders (order_id int PRIMARY KEY, region varchar(8), status"
                + " nvarchar(max), total decimal(9,2), changed_at datetime2(3), row_version"
                + " rowversion)",
            "INSERT INTO sales.orders (order_id, region, status, total, changed_at) VALUES (1,"
                + " 'emea', 'new', 2.5, '2024-01-01'), (2, 'apac', 'new', 3, '2024-01-01')",
            example("sqlserver", "sql", 0));
    write(
        "connections.yml",
        aim(example("sqlserver", "yaml", 0), "erp", db.settings())
            + "mart: {"
            + db.settings()
            + "}");
    write(
        "pipelines/orders.sql",
        "INSERT INTO "
            + example("sqlserver", "sql", 1)
            + "SELECT order_id, status, total FROM {{ source('erp', 'sales.orders') }}");
    run();
    assertThat(
        db.sql().rows("SELECT * FROM dbo.orders ORDER BY order_id"),
        contains("1|new|2.50", "2|new|3.00"));

    write(
        "connections.yml",
        aim(
            "erp:\n  entities:\n    changed:\n" + example("sqlserver", "yaml", 1).indent(6) + BOARD,
            "erp",
            db.settings()));
    copy("erp", "changed");
    run();
    assertThat(board("SELECT order_id FROM copy"), contains("1"));
  }
}
