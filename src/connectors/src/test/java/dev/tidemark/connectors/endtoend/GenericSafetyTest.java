package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PgBouncer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The {@code jdbc} connector spells no value out, never hangs, and leaves nothing on a pool. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GenericSafetyTest extends ProjectFixture {
  private static final String SHORT = ", command_timeout_seconds: 2, connect_timeout_seconds: 3";
  private static final String MOOD = "CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad')";
  private static final String FILE = "connector: sqlite, path: t.db";
  private static final String ALL = "SELECT * FROM t ORDER BY id";

  private static String postgres(int port, PostgresDb db) {
    return "connector: jdbc, url: 'jdbc:postgresql://127.0.0.1:"
        + port
        + "/"
        + db.name()
        + "?sslmode=disable', user: "
        + PostgresServer.USER
        + ", password: "
        + PostgresServer.PASSWORD;
  }

  private static String mariaDb(MariaDb db) {
    return "connector: jdbc, url: 'jdbc:mariadb://127.0.0.1:"
        + db.port()
        + "/"
        + db.name()
        + "?allowPublicKeyRetrieval=true', user: "
        + MariaDbServer.USER
        + ", password: "
        + PostgresServer.PASSWORD;
  }

  private void project(String app, String mart, String read) {
    write("connections.yml", "app: {" + app + "}\nmart: {" + mart + "}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('mart', 't', strategy: 'merge') }} FROM {{ source('app', 't'"
            + read
            + ") }}");
  }

  private List<String> loaded() {
    return Sql.sqlite(folder.resolve("t.db")).rows(ALL);
  }

  @Test
  void textKeysWithBackslashesSplitOnAServerThatTakesThemForEscapes() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id varchar(20) COLLATE utf8mb4_bin PRIMARY KEY)",
            "INSERT INTO t VALUES ('a\\\\'), ('b\\\\''s'), ('c\\\\n'), ('d?\\\\')");
    project(mariaDb(db), FILE, ", partitions: 4");
    run();
    assertThat(loaded(), contains("a\\", "b\\'s", "c\\n", "d?\\"));
  }

  @Test
  void theKeyOfATableWithTheSameNameInAnotherDatabaseIsIgnored() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDbServer.shared().newDatabase().sql().execute("CREATE TABLE t (code int PRIMARY KEY)");
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql()
        .execute("CREATE TABLE t (id int PRIMARY KEY, code int)", "INSERT INTO t VALUES (1, 7)");
    project(mariaDb(db), FILE, "");
    run();
    db.sql().execute("UPDATE t SET code = 8");

    run();

    assertThat(loaded(), contains("1|8"));
  }

  @Test
  void aReadThatFreezesIsTriedAgain() throws IOException {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, note text)",
            "INSERT INTO t SELECT n, 'row ' || n || ';' FROM generate_series(1, 3000) n");
    try (FreezingProxy proxy = new FreezingProxy(db.port())) {
      project(postgres(proxy.port(), db) + SHORT, FILE, "");
      proxy.freezeOneAt("row 2500;");
      run().warns("the server did not answer");
    }
    assertThat(loaded(), is(db.sql().rows(ALL)));
  }

  @Test
  void aPoolKeepsNoSettingOrPreparedStatement() throws IOException {
    assumeTrue(PgBouncer.isAvailable());
    PostgresDb app = PostgresServer.shared().newDatabase();
    PostgresDb mart = PostgresServer.shared().newDatabase();
    app.sql()
        .execute(
            MOOD,
            "CREATE TABLE t (id mood PRIMARY KEY)",
            "INSERT INTO t VALUES ('sad'), ('fine'), ('glad')");
    mart.sql()
        .execute(
            MOOD,
            "ALTER DATABASE "
                + mart.name()
                + " SET default_transaction_isolation = 'repeatable read'");
    try (PgBouncer pool = new PgBouncer(app.port(), 1)) {
      int port = pool.through(app).port();
      project(postgres(port, app), postgres(port, mart), ", partitions: 3");
      run();
      run();
      for (PostgresDb db : List.of(app, mart)) {
        Sql pooled = pool.through(db).sql();
        assertThat(
            new Sql(pooled.url() + "&prepareThreshold=0", "SELECT 1")
                .rows(
                    "SELECT statement FROM pg_prepared_statements UNION ALL SELECT name FROM"
                        + " pg_settings WHERE source = 'session' AND name NOT IN"
                        + " ('application_name', 'TimeZone', 'DateStyle', 'client_encoding')"),
            hasSize(0));
      }
    }
    assertThat(mart.sql().rows(ALL), contains("sad", "fine", "glad"));
  }
}
