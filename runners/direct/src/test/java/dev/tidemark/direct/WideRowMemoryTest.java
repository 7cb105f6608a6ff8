package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Measures the whole process while rows of 1 MB pass, against what docs/cli.md states. */
@EnabledOnOs(OS.LINUX)
class WideRowMemoryTest extends ProjectFixture {
  private static final long STATED_MEBIBYTES = 1024;
  private static final String SUMS = "SELECT count(*), sum(hash(id, body)) FROM ";

  /** Snappy looks back 64 KiB, so it finds nothing to save in parts of one long random text. */
  private static final String RANDOM =
      "SELECT range AS id, substr(noise, 1 + range::int * 499, 1000000) AS body FROM range(ROWS),"
          + " (SELECT to_base64(unhex(string_agg(md5(range::text), ''))) AS noise FROM"
          + " range(75000))";

  private static final String REPEATED =
      "SELECT range AS id, repeat(md5(range::text), 31250) AS body FROM range(ROWS)";

  /** Loads some rows from one connection into another, checks them, and returns the peak. */
  private long load(String from, String order, String to, String rows, int count)
      throws IOException, InterruptedException {
    Path project = folder.resolve(from + "-" + count);
    Folders.write(project.resolve("project.yml"), "name: wide");
    Folders.write(
        project.resolve("connections.yml"),
        """
        parquet: {connector: localfiles, root: ., entities: {t: {read: {path: t.parquet}}}}
        duck: {connector: duckdb, path: in.duckdb}
        lake: {connector: localfiles, root: lake}
        db: {connector: duckdb, path: out.duckdb}
        """);
    Folders.write(
        project.resolve("pipelines/t.sql"),
        "INSERT INTO {{ sink('"
            + to
            + "', 't', strategy: 'replace') }} SELECT * FROM {{ source('"
            + from
            + "', 't') }} "
            + order);
    String query = rows.replace("ROWS", Integer.toString(count));
    String expected;
    if (from.equals("duck")) {
      Sql source = Sql.duckdb(project.resolve("in.duckdb"));
      source.execute("CREATE TABLE t AS " + query);
      expected = source.value(SUMS + "t");
    } else {
      Sql.duckdb().execute("COPY (" + query + ") TO '" + project.resolve("t.parquet") + "'");
      expected = Sql.duckdb().value(SUMS + "'" + project.resolve("t.parquet") + "'");
    }

    MeasuredRun run = MeasuredRun.of(project, Main.class, "-Xmx512m", "run");

    run.result().succeeds();
    String lake = "'" + project.resolve("lake") + "/**/*.parquet'";
    assertThat(
        to.equals("db")
            ? Sql.duckdb(project.resolve("out.duckdb")).value(SUMS + "t")
            : Sql.duckdb().value(SUMS + lake),
        is(expected));
    if (!order.isEmpty() && to.equals("lake")) {
      assertThat(
          Sql.duckdb().rows("SELECT DISTINCT id + file_row_number FROM " + lake),
          contains(Integer.toString(count - 1)));
    }
    return run.peakMebibytes();
  }

  @Test
  void parquetIsSortedIntoDuckDbInLittleMemory() throws Exception {
    assertThat(load("parquet", "ORDER BY id DESC", "db", RANDOM, 250), lessThan(700L));
  }

  @Test
  void duckDbIsReadIntoParquetInLittleMemory() throws Exception {
    assertThat(load("duck", "", "lake", REPEATED, 250), lessThan(600L));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "parquet, '', lake, true",
    "parquet, '', lake, false",
    "duck, '', db, true",
    "duck, '', db, false",
    "parquet, ORDER BY id DESC, lake, true",
    "parquet, ORDER BY id DESC, lake, false"
  })
  void tenTimesTheRowsTakeLessThanTwiceTheMemory(
      String from, String order, String to, boolean random) throws Exception {
    long few = load(from, order, to, random ? RANDOM : REPEATED, 100);
    long many = load(from, order, to, random ? RANDOM : REPEATED, 1000);

    System.out.printf(
        Locale.ROOT,
        "%s %s to %s, random %s: %d MiB, then %d MiB%n",
        from,
        order,
        to,
        random,
        few,
        many);
    assertThat(many, lessThan(Math.min(2 * few, STATED_MEBIBYTES)));
  }
}
