package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitFromTest extends ProjectFixture {
  private static final String COLUMNS = " (id int PRIMARY KEY, v text)";

  /** Tables whose names are awkward, each with the name that its copy gets. */
  private static final String NAMES =
      """
      "Order"|"Order"
      users|users
      "Users"|Users_3
      users_2|users_2
      "a b"|"a b"
      a_b|a_b
      "a.b"|"a.b"
      a.b|a.b
      "it's ""q"" \\n"|"it's ""q"" \\n"
      "${HOME} {{ x }} --"|"${HOME} {{ x }} --"
      "../up"|"../up"
      con|con
      "订单"|"订单"
      "顧客"|"顧客"
      U&"line\\000Abreak\\000D\\001B[2J"|CONTROL
      " "|" "
      sales.users|sales.users
      "Sales".users|sales.users_2
      main.con|con_2
      target.t|target.t
      """;

  private Sql copy() {
    return Sql.duckdb(folder.resolve("target.duckdb"));
  }

  private String read(String file) {
    return Folders.read(folder.resolve(file));
  }

  private static String urlOf(PostgresDb db, String user) {
    return "jdbc:postgresql://127.0.0.1:"
        + db.port()
        + "/"
        + db.name()
        + "?user="
        + user
        + "&password="
        + PostgresServer.PASSWORD;
  }

  @Test
  @Tag("slow")
  void aDatabaseOfSixtyTablesIsMirroredWithNoEditing() throws IOException {
    PostgresDb db = PostgresServer.shared().newDatabase();
    Map<String, String> tables;
    try (Sql.Held source = db.sql().hold()) {
      tables = createSixtyTables(source);
      source.execute(
          "CREATE ROLE mirror LOGIN PASSWORD '" + PostgresServer.PASSWORD + "'",
          "GRANT USAGE ON SCHEMA a, sales, \"Sales\", main, target TO mirror",
          "CREATE TABLE tidemark_commits" + COLUMNS,
          "CREATE VIEW a_view AS SELECT 1 AS id",
          "CREATE TABLE bare ()",
          "GRANT SELECT ON ALL TABLES IN SCHEMA public, a, sales, \"Sales\", main, target TO"
              + " mirror",
          "CREATE TABLE salaries" + COLUMNS);
    }
    Result init =
        tidemark("init", "--from", urlOf(db, "mirror"))
            .succeeds()
            .prints(
                "60 tables",
                "17 merged by a cursor, 43 replaced",
                "public.Users is copied as Users_3",
                "Next: tidemark run")
            .warns(
                "TM523: the table 'public.salaries' is left out: permission denied",
                "'public.bare'");
    Path password = folder.resolve(db.name() + ".password");
    assertThat(
        Folders.files(folder, "").stream()
            .filter(file -> Folders.read(file).contains(PostgresServer.PASSWORD))
            .toList(),
        contains(password));
    assertThat(init.toString(), not(containsString(PostgresServer.PASSWORD)));
    assertThat(
        PosixFilePermissions.toString(Files.getPosixFilePermissions(password)), is("rw-------"));
    assertThat(read(".gitignore"), containsString("/" + db.name() + ".password\n"));
    assertThat(read("pipelines/events.sql"), containsString("Likely cursors: 'id', 'created_at'"));
    run();
    assertMirrored(db.sql(), tables);
    assertThat(
        copy().value("SELECT count(*) FROM duckdb_tables() WHERE table_name NOT LIKE 'tidemark%'"),
        is("60"));
    assertThat(copy().rows("SELECT \"V_2\" FROM cased"), contains("upper"));
    assertThat(
        copy().rows("SELECT n, span, tags, mood, ip, doc, bytes::text FROM odd"),
        contains("0.14285714285714285714|1 mon 2 days|[1, 2]|glad|10.0.0.1|{\"a\": 1}|\\xFF"));

    db.sql()
        .execute(
            "UPDATE orders SET v = 'new', updated_at = '2024-02-01' WHERE id = 1",
            "INSERT INTO orders VALUES (9, 'no cursor', NULL)",
            "UPDATE lines SET v = 'new', \"ModifiedDate\" = '2024-02-01' WHERE n = 2",
            "DELETE FROM events WHERE id = 1");
    run("orders", "lines", "events").prints("target.lines: 1 read, 0 inserted, 1 updated");
    assertMirrored(db.sql(), tables);
  }

  /** Each has {@code id} and {@code v}. Returns their names, with those of their copies. */
  private static Map<String, String> createSixtyTables(Sql.Held source) {
    Map<String, String> tables = new LinkedHashMap<>();
    Stream.of("a", "sales", "\"Sales\"", "main", "target")
        .forEach(schema -> source.execute("CREATE SCHEMA " + schema));
    NAMES
        .lines()
        .map(line -> line.split("\\|"))
        .forEach(
            names -> {
              source.execute(
                  "CREATE TABLE " + names[0] + COLUMNS,
                  "INSERT INTO " + names[0] + " VALUES (" + tables.size() + ", 'x')");
              tables.put(names[0], names[1].replace("CONTROL", "\"line\nbreak\r\u001B[2J\""));
            });
    source.execute(
        """
        CREATE TABLE orders (id int PRIMARY KEY, v text, updated_at timestamptz);
        INSERT INTO orders VALUES (1, 'a', '2024-01-01'), (2, 'b', NULL);
        CREATE TABLE lines (id int, n int, v text, "ModifiedDate" timestamp NOT NULL, PRIMARY KEY (id, n));
        INSERT INTO lines VALUES (1, 1, 'a', '2024-01-01'), (1, 2, 'b', '2024-01-01');
        CREATE TABLE events (id int PRIMARY KEY, v text, created_at timestamp, password_changed_at timestamp);
        INSERT INTO events VALUES (1, 'a'), (2, 'b');
        CREATE TABLE keyless (id int, v text, updated_at timestamp);
        INSERT INTO keyless VALUES (1, 'twice'), (1, 'twice');
        CREATE TABLE parts (id int PRIMARY KEY, v text, updated_at timestamp) PARTITION BY RANGE (id);
        CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (10);
        CREATE TABLE parts_rest PARTITION OF parts DEFAULT;
        INSERT INTO parts VALUES (1, 'a', '2024-01-01'), (11, 'b', '2024-01-01');
        CREATE TABLE parent (id int PRIMARY KEY, v text, updated_at timestamp);
        CREATE TABLE child () INHERITS (parent);
        INSERT INTO parent VALUES (1, 'parent'); INSERT INTO child VALUES (1, 'child');
        CREATE TABLE cased (id int, "k'${" int, "V" text, v text, updated_at timestamp, PRIMARY KEY (id, "k'${"));
        INSERT INTO cased VALUES (1, 1, 'upper', 'lower', '2024-01-01');
        CREATE TYPE mood AS ENUM ('glad');
        CREATE TABLE odd (id int, v text, n numeric, span interval, tags int[] PRIMARY KEY, mood mood, ip inet, doc jsonb, bytes bytea, updated_at timestamp);
        INSERT INTO odd VALUES (1, '', 1 / 7.0, '1 mon 2 days', '{1,2}', 'glad', '10.0.0.1', '{"a":1}', '\\xff', '2024-01-01');
        CREATE TABLE vacant (id int PRIMARY KEY, v text, rowid int, last_update timestamp);
        """);
    Stream.of(
            "orders", "lines", "events", "keyless", "parts", "parent", "child", "cased", "odd",
            "vacant")
        .forEach(name -> tables.put(name, name));
    for (int i = 0; i < 30; i++) {
      String name = "sales.plain_" + i;
      source.execute(
          "CREATE TABLE "
              + name
              + " AS SELECT id, 'v"
              + i
              + "' AS v, timestamp '2024-01-01' AS "
              + (i < 12 ? "modified" : "at")
              + " FROM generate_series(1, 50) id",
          "ALTER TABLE " + name + " ADD PRIMARY KEY (id)");
      tables.put(name, name);
    }
    return tables;
  }

  private void assertMirrored(Sql database, Map<String, String> tables) {
    try (Sql.Held source = database.hold();
        Sql.Held target = copy().hold()) {
      tables.forEach(
          (table, copy) ->
              assertThat(
                  table,
                  target.rows(
                      "SELECT id, v FROM target."
                          + (copy.matches("\\w+\\..*") ? "" : "main.")
                          + copy
                          + " ORDER BY 1, 2"),
                  is(source.rows("SELECT id, v FROM " + table + " ORDER BY 1, 2"))));
    }
  }

  private void assertMirrorsTwoTables(Sql source, String timestamp, String... from) {
    source.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, v varchar(9), updated_at "
            + timestamp
            + " NOT NULL)",
        "INSERT INTO orders VALUES (1, 'a', '2024-01-01 00:00:00')",
        "CREATE TABLE \"a.b c\" (id int, v varchar(9))",
        "INSERT INTO \"a.b c\" VALUES (2, 'b')");
    tidemark(Stream.concat(Stream.of("init", "--from"), Stream.of(from)).toArray(String[]::new))
        .succeeds()
        .quietly()
        .prints("2 tables", "1 merged by a cursor");
    run();
    assertMirrored(source, Map.of("orders", "orders", "\"a.b c\"", "\"a.b c\""));
  }

  @Test
  void aSqliteFileInTheProjectIsNamedByARelativePath() {
    Path file = folder.resolve("my shop.db");
    write(".gitignore", "mine");
    assertMirrorsTwoTables(Sql.sqlite(file), "datetime", "jdbc:sqlite:" + file.toUri());
    assertThat(
        read("connections.yml"),
        startsWith("my_shop:\n  connector: sqlite\n  path: \"my shop.db\"\n"));
    assertThat(read(".gitignore"), is("mine\n/target.duckdb*\n"));
    List<String> before = listing("");
    tidemark("init", "--from", "jdbc:sqlite:" + file).fails(2, "exists already");
    assertThat(listing(""), is(before));
  }

  @Test
  void aDuckDbFileIsMirrored(@TempDir Path elsewhere) {
    Path file = elsewhere.resolve("shop.duckdb");
    assertMirrorsTwoTables(Sql.duckdb(file), "timestamp", "jdbc:duckdb:" + file);
  }

  @Test
  void aMariaDbDatabaseIsMirroredWithItsParametersCarriedOver() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    assertMirrorsTwoTables(
        new Sql(db.sql().url(), "SET sql_mode = 'ANSI_QUOTES'"),
        "datetime",
        "jdbc:mysql://127.0.0.1:"
            + db.port()
            + "/"
            + db.name()
            + "?user="
            + MariaDbServer.USER
            + "&password=${TIDEMARK_TEST_PASSWORD}&sslMode=DISABLED&connectTimeout=2500");
    assertThat(
        read("connections.yml"),
        containsString(
            "  ssl_mode: disable\n"
                + "  connect_timeout_seconds: 3\n"
                + "  password: ${TIDEMARK_TEST_PASSWORD}\n"));
  }

  @Test
  void anyOtherDatabaseIsMirroredThroughItsDriversJar(@TempDir Path elsewhere) throws SQLException {
    String url =
        "jdbc:h2:"
            + elsewhere.resolve("shop")
            + ";USER=me;PASSWORD="
            + PostgresServer.PASSWORD
            + ";DATABASE_TO_LOWER=TRUE";
    String jar =
        DriverManager.getDriver(url)
            .getClass()
            .getProtectionDomain()
            .getCodeSource()
            .getLocation()
            .getPath();
    assertMirrorsTwoTables(new Sql(url, "SELECT 1"), "timestamp", url, "--driver-jar", jar);
    assertThat(read("connections.yml"), containsString("shop;DATABASE_TO_LOWER=TRUE\"\n"));
    assertThat(read("db.password"), is(PostgresServer.PASSWORD + "\n"));
  }

  @Test
  void aSqlServerTableIsReadByItsRowVersion() {
    SqlServerDb db = SqlServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, v nvarchar(9), updated_at datetime2, rv"
                + " rowversion)",
            "INSERT INTO t (id, v) VALUES (1, 'a'), (2, 'b')",
            "CREATE SCHEMA s",
            "CREATE TABLE s.u (id int PRIMARY KEY, v nvarchar(9), ModifiedDate datetime2)",
            "INSERT INTO s.u VALUES (3, 'c', '2024-01-01 00:00:00.1234567')");
    tidemark("init", "--from", db.sql().url())
        .succeeds()
        .quietly()
        .prints("2 tables", "2 merged by a cursor");
    run();
    db.sql().execute("UPDATE t SET v = 'new' WHERE id = 1");
    run().prints("target.t: 1 read, 0 inserted, 1 updated");
    assertMirrored(db.sql(), Map.of("t", "t", "s.u", "s.u"));
  }

  @Test
  void currentSchemaChoosesTheSchemas() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute("CREATE SCHEMA s", "CREATE TABLE s.t" + COLUMNS, "CREATE TABLE other" + COLUMNS);
    tidemark("init", "--from", urlOf(db, "postgres") + "&currentSchema=S")
        .succeeds()
        .prints("1 table ");
    assertThat(read("pipelines/s_t.sql"), containsString("'s.t'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--from PG&sslpassword=a&options=b|2|no setting for 'sslpassword', 'options'",
        "--from PG&tide-s3cret|2|not name=value",
        "--from PG%zz|2|%25",
        "--from PG&sslmode=never|2|'ssl_mode' must be",
        "--from PGx|1|check 'user' and 'password'",
        "--from PG|1|no table that this user can read",
        "--from jdbc:mysql://me:tide-s3cret@127.0.0.1|2|names no database",
        "--from jdbc:mysql://me:tide-s3cret@127.0.0.1,127.0.0.1/d|2|one server",
        "--from jdbc:sqlserver://127.0.0.1\\i;database=d;password=tide-s3cret|2|not its port",
        "--from jdbc:sqlserver://127.0.0.1;password={a;tide-s3cret};integratedSecurity=true|2|no"
            + " setting for 'integratedSecurity' in",
        "--from jdbc:h2:x;password=tide-s3cret|2|--driver-jar",
        "--from jdbc:h2:x;accessToken=tide-s3cret --driver-jar h2.jar|2|'accessToken' of --from"
            + " looks like a secret",
        "--from jdbc:sqlite:absent.db|1|does not exist",
        "--from jdbc:sqlite:a.db?mode=ro|2|'mode'",
        "--from PG --template postgres|2|keep one",
        "--driver-jar a.jar|2|only with --from",
        "PG|2|a URL stands where the folder should",
        "dir postgres://me:tide-s3cret@127.0.0.1/d|2|unexpected argument"
      })
  void aUrlThatCannotBeUsedWritesNothingAndShowsNoPassword(
      String arguments, int exit, String message) {
    String url = urlOf(new PostgresDb(PostgresServer.shared().port(), "template1"), "postgres");
    tidemark(("init " + arguments.replace("PG", url)).split(" ")).fails(exit, message);
    assertThat(listing(""), is(empty()));
  }
}
