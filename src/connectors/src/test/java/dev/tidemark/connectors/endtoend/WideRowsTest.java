package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wide rows take routes of their own, which must give what the ordinary routes would. */
class WideRowsTest extends ProjectFixture {
  /** Narrow rows, then 40 MB of wide ones that start alike, then narrow ones again. */
  private static final String ROWS =
      """
      SELECT range AS id, nullif(range % 7, 3) AS n, [range, NULL] AS list,
        CASE WHEN range BETWEEN 1000 AND 1099 THEN repeat('x', 400000) ELSE '' END || md5(range::text) AS body
      FROM range(1200)\
      """;

  private static final String SUMS = "SELECT count(*), sum(hash(id, n, list, body)) FROM ";

  private Sql source;
  private Sql target;

  @BeforeEach
  void createSource() {
    write("project.yml", "name: wide");
    write(
        "connections.yml",
        """
        src: {connector: duckdb, path: in.duckdb}
        lake: {connector: localfiles, root: lake}
        db: {connector: duckdb, path: out.duckdb}
        """);
    source = Sql.duckdb(folder.resolve("in.duckdb"));
    target = Sql.duckdb(folder.resolve("out.duckdb"));
    source.execute("CREATE TABLE t AS " + ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM # ORDER BY n DESC NULLS FIRST, id % 5, 1 DESC",
        "SELECT -id AS id, upper(body) AS body FROM # ORDER BY body DESC, id LIMIT 900 OFFSET 7",
        "SELECT n, body, id FROM # WHERE id % 2 = 0 OR id > 1000 ORDER BY ALL",
        "SELECT * FROM # ORDER BY to_days(id::int % 40) + to_months(n::int), id",
        "SELECT DISTINCT id, body FROM # ORDER BY id DESC"
      })
  void theyAreSortedAsDuckDbSortsThem(String query) {
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 't', strategy: 'replace') }} "
            + query.replace("#", "{{ source('src', 't') }}"));

    run();

    String sums = "SELECT id, hash(body) FROM ";
    assertThat(
        parquet("lake", sums + "files"),
        is(source.rows(sums + "(" + query.replace("#", "t") + ")")));
  }

  @Test
  void theyAreMergedIntoANewTableAndThenIntoThatOne() {
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 's.t', strategy: 'merge', keys: ['id']) }} FROM {{ source('src',"
            + " 't') }}");
    crash(new FaultInjector().killedBefore("publish db", 1));
    run();
    assertThat(target.value(SUMS + "s.t"), is(source.value(SUMS + "t")));
    assertThat(
        target.rows("SELECT column_name, \"null\", key FROM (DESCRIBE s.t)"),
        contains("id|NO|PRI", "n|YES|NULL", "list|YES|NULL", "body|YES|NULL"));

    source.execute(
        "UPDATE t SET body = body || '!' WHERE id % 3 = 0",
        "INSERT INTO t VALUES (-1, 1, [], 'a')");
    run();

    assertThat(target.value(SUMS + "s.t"), is(source.value(SUMS + "t")));
    assertThat(target.rows("FROM duckdb_tables() WHERE table_name LIKE '%stage%'"), is(empty()));
  }

  @Test
  void aReplaceKeepsWhatTheOwnerOfTheTargetHasAdded() {
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 't', strategy: 'replace') }} FROM {{ source('src', 't') }}");
    run();
    target.execute("CREATE VIEW shown AS FROM t");
    source.execute("DELETE FROM t WHERE id < 10");
    run().prints("1,190 inserted", "1,200 deleted");
    assertThat(target.value(SUMS + "shown"), is(source.value(SUMS + "t")));

    target.execute("COMMENT ON COLUMN t.n IS 'kept'");
    source.execute("DELETE FROM t WHERE id < 20");
    run();
    assertThat(target.value(SUMS + "t"), is(source.value(SUMS + "t")));
    assertThat(
        target.value("SELECT max(comment) FROM duckdb_columns() WHERE table_name = 't'"),
        is("kept"));
  }

  @Test
  void aRepeatedKeyKeepsItsLastRow() {
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 't', strategy: 'merge', keys: ['k']) }} SELECT id // 2 AS k, *"
            + " FROM {{ source('src', 't') }}");

    run();

    assertThat(target.value(SUMS + "t"), is(source.value(SUMS + "t WHERE id % 2 = 1")));
  }
}
