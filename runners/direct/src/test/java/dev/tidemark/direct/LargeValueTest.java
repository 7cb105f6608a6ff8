package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One value that is past the limit, or past the heap, is refused by its column's name. */
@EnabledOnOs(OS.LINUX)
class LargeValueTest extends ProjectFixture {
  private static final String SINK = "INSERT INTO {{ sink('lake', 't', strategy: 'replace') }} ";
  private static final String LAKE = "lake: {connector: localfiles, root: lake}\n";

  @BeforeEach
  void createProject() {
    write("project.yml", "name: large");
    write("pipelines/t.sql", SINK + "FROM {{ source('src', 't') }}");
  }

  private void postgres(int rows, int bytes) {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE VIEW t AS SELECT id, 'a'::text AS note, repeat(repeat(md5(id::text), 3125), "
                + bytes / 100_000
                + ") AS body FROM generate_series(1, "
                + rows
                + ") id");
    write("connections.yml", LAKE + "src: {" + db.settings() + "}");
  }

  @Test
  void theAdviceForAValuePastTheLimitWorks() {
    postgres(1, 100_000_000);
    tidemark("run")
        .fails(
            1,
            "TM206",
            "'body'",
            "select only the other columns in the SQL",
            "in the read's 'query'");

    write("pipelines/t.sql", SINK + "SELECT id, upper(note) AS note FROM {{ source('src', 't') }}");
    run();
    assertThat(parquet("lake", "FROM files"), contains("1|A"));

    write(
        "pipelines/t.sql",
        SINK + "FROM {{ source('src', 't', query: 'SELECT id, left(body, 4) AS body FROM t') }}");
    run();
    assertThat(parquet("lake", "FROM files"), contains("1|c4ca"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "sqlite", "parquet"})
  void aValueThatIsLargerThanTheHeapNamesItsColumn(String system) throws Exception {
    if (system.equals("postgres")) {
      postgres(1, 140_000_000);
    } else if (system.equals("sqlite")) {
      Sql.sqlite(folder.resolve("in.db"))
          .execute(
              "CREATE TABLE t (id INTEGER, body BLOB)",
              "INSERT INTO t VALUES (1, zeroblob(140000000))");
      write("connections.yml", LAKE + "src: {connector: sqlite, path: in.db}");
    } else {
      Sql.duckdb()
          .execute(
              "COPY (SELECT 1 AS id, repeat(repeat('x', 1000), 140000) AS body) TO '"
                  + folder.resolve("t.parquet")
                  + "'");
      write(
          "connections.yml",
          LAKE + "src: {connector: localfiles, root: ., entities: {t: {read: {path: t.parquet}}}}");
    }

    MeasuredRun.of(folder, Main.class, "-Xmx128m", "run")
        .result()
        .fails(1, "TM206", "column 'body' holds");
  }

  @Test
  void theAdviceForAHeapThatIsTooSmallWorks() throws Exception {
    postgres(2, 60_000_000);
    MeasuredRun.of(folder, Main.class, "-Xmx192m", "run")
        .result()
        .fails(1, "TM206", "column 'body' holds", "-Xmx2g");

    MeasuredRun.of(folder, Main.class, "-Xmx2g", "run").result().succeeds();

    assertThat(
        parquet("lake", "SELECT id, strlen(body) FROM files"),
        contains("1|60000000", "2|60000000"));
  }

  @Test
  @Tag("slow")
  void tenValuesOf60MbLoadAndOneOf600MbIsRefused() throws Exception {
    postgres(10, 60_000_000);
    MeasuredRun.of(folder, Main.class, "-Xmx512m", "run").result().succeeds();
    assertThat(
        parquet("lake", "SELECT count(*), sum(strlen(body)) FROM files"), contains("10|600000000"));

    postgres(1, 600_000_000);
    MeasuredRun.of(folder, Main.class, "-Xmx512m", "run")
        .result()
        .fails(1, "TM206", "column 'body' holds a value of 600000000 bytes");
  }

  @Test
  void aValuePastTheLimitNamesItsColumn() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql().execute("CREATE VIEW t AS SELECT repeat('x', (64 << 20) + 1) AS huge");
    write("connections.yml", "db: {connector: sqlite, path: out.db}\nsrc: {" + db.settings() + "}");
    write("pipelines/t.sql", SINK.replace("'lake'", "'db'") + "FROM {{ source('src', 't') }}");
    tidemark("run").fails(1, "huge", "limit of 64 MiB");
  }
}
