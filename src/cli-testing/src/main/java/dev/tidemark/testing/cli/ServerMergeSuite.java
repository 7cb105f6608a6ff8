package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Sql;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Large and sharded merges, for a database server that is both the source and the target. */
public abstract class ServerMergeSuite extends ProjectFixture {
  protected Sql database;

  /** Sets {@link #database} to a new database, and returns its settings. */
  protected abstract String createDatabase();

  @BeforeEach
  protected void loadTheFirstRow() {
    write(
        "connections.yml",
        "db: {"
            + createDatabase()
            + ", entities: {t: {read: {sync: {mode: incremental, cursor: ts, max_overlap_rows:"
            + " 20000}}}}}");
    write("project.yml", "name: merges");
    into("keys: ['id']");
    database.execute(
        "CREATE TABLE digits (d int)",
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        "CREATE TABLE t (id int, v varchar(20), ts int)",
        "CREATE INDEX by_time ON t (ts)",
        "INSERT INTO t VALUES (5000, 'first', 1)");
    run();
  }

  private void into(String options) {
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 'copy', strategy: 'merge', "
            + options
            + ") }} SELECT * FROM {{ source('db', 't') }}");
  }

  /** Adds enough rows to be tried as a plain INSERT. The id is an expression of their number, n. */
  private void addRows(String id) {
    database.execute(
        "INSERT INTO t SELECT "
            + id
            + ", CONCAT('v', n), n + 2 FROM (SELECT a.d + 10 * b.d + 100 * c.d"
            + " + 1000 * e.d AS n FROM digits a, digits b, digits c, digits e) numbers");
  }

  private void assertLatestRowsAreMerged() {
    assertThat(
        database.rows("SELECT * FROM copy ORDER BY id"),
        is(
            database.rows(
                "SELECT id, v, ts FROM (SELECT t.*, row_number() OVER (PARTITION BY id ORDER BY ts"
                    + " DESC) AS place FROM t) ranked WHERE place = 1 ORDER BY id")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "n + 5001; 10,000 inserted, 0 updated",
        "2 * n + 1; 10,000 inserted, 0 updated",
        "n; 9,999 inserted, 1 updated",
        "n + 5000; 9,999 inserted, 1 updated",
        "n % 9000 + 5001; 9,000 inserted, 0 updated"
      })
  protected void aLargeCommitIsMergedWhetherItsKeysAreNewOrNot(String id, String counts) {
    addRows(id);

    run().prints(counts);

    assertLatestRowsAreMerged();
  }

  @Test
  protected void aLargeCommitOfNewKeysRefusesANullKeyAndIgnoresABadRowThatLost() {
    database.execute("ALTER TABLE copy ADD CONSTRAINT no_bad CHECK (v <> 'bad')");
    addRows("n + 5001");
    database.execute("INSERT INTO t VALUES (9000, 'bad', 2), (NULL, 'a', 2)");
    tidemark("run").fails(1, "TM210", "'id' is NULL");
    assertThat(database.value("SELECT count(*) FROM copy"), is("1"));

    database.execute("DELETE FROM t WHERE id IS NULL");
    run().prints("10,000 inserted");

    assertLatestRowsAreMerged();
  }

  @ParameterizedTest
  @ValueSource(strings = {"['id']", "['v', 'id']"})
  protected void shardsMergeAndAreCountedTogether(String keys) {
    database.execute("DROP TABLE copy");
    into("keys: " + keys + ", publish_connections: 3");
    run("--full-refresh");
    database.execute(
        "UPDATE t SET ts = 2", "INSERT INTO t SELECT d * 7, CONCAT('V', d), 2 FROM digits");

    Result result = run().prints("11 read, 10 inserted, 1 updated");

    assertThat(result.err(), not(containsString("TM537")));
    assertLatestRowsAreMerged();
    assertThat(
        database.rows("SELECT 1 FROM tidemark_commits WHERE target LIKE 'tidemark_shard%'"),
        hasSize(3));
  }
}
