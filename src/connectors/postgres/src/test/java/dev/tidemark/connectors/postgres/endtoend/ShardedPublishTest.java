package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("postgres")
class ShardedPublishTest extends PostgresMirrorFixture {
  private static final String MERGE =
      "sink('dst', 'copy', strategy: 'merge', publish_connections: 4)";
  private static final String APPEND =
      "sink('dst', 'copy', duplicates: 'accept', publish_connections: 4)";

  /** Fails the transaction of the third shard after the others were allowed to commit. */
  private static final String[] FAIL_THIRD_SHARD = {
    "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'disk full'; END $$",
    "CREATE TRIGGER fail BEFORE UPDATE ON tidemark_commits FOR EACH ROW WHEN (NEW.target LIKE"
        + " 'tidemark_shard_2/%' AND NEW.inserted > 0) EXECUTE FUNCTION fail()"
  };

  private void into(String sink) {
    write(PIPELINE, "INSERT INTO {{ " + sink + " }} " + ALL);
  }

  private void assertCopied() {
    assertThat(target.rows("TABLE copy ORDER BY 1, 2"), is(source.rows("TABLE t ORDER BY 1, 2")));
    assertNoLeftovers();
  }

  @ParameterizedTest
  @CsvSource({"8, 4", "2, 2"})
  void asManyBackendsMergeAtOnceAsTheSinkAndItsConnectionAllow(int limit, int backends) {
    into(MERGE);
    edit("connections.yml", "dst: {", "dst: {max_concurrency: " + limit + ", ");
    fill(40, "'2024-01-01'");
    // No row can be written until that many transactions are each writing a row.
    target.execute(
        "CREATE TABLE copy (id int PRIMARY KEY, v text, ts timestamp)",
        """
        CREATE FUNCTION meet() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM pg_advisory_xact_lock_shared(7);
          FOR i IN 1..3000 LOOP
            IF (SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
                WHERE locktype = 'advisory' AND objid = 7 AND datname = current_database()) = %d THEN
              RETURN NEW;
            END IF;
            PERFORM pg_sleep(0.01);
          END LOOP;
          RAISE 'the others never came';
        END $$\
        """
            .formatted(backends),
        "CREATE TRIGGER meet BEFORE INSERT ON copy FOR EACH ROW EXECUTE FUNCTION meet()");

    run().quietly().prints("40 read, 40 inserted, 0 updated");

    assertCopied();
    assertThat(target.value("SELECT count(DISTINCT xmin::text) FROM copy"), is("" + backends));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "bigint; i * 1000",
        "text; 'key ' || i",
        "uuid; md5(i::text)::uuid",
        "numeric(20,2); i / 4.0",
        "timestamptz; timestamptz '2024-01-01' + i * interval '1 hour'"
      })
  void allVersionsOfAKeyFallInOneShard(String type, String key) {
    into("sink('dst', 'copy', strategy: 'merge', keys: ['id'], publish_connections: 4)");
    source.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id " + type + ", v text, ts int)",
        "INSERT INTO t SELECT "
            + key
            + ", 'v' || n, n FROM generate_series(1, 60) i, generate_series(1, 3) n");
    target.execute("CREATE TABLE copy (id " + type + " PRIMARY KEY, v text, ts int)");

    assertThat(run().prints("180 read, 60 inserted").err(), not(containsString("TM537")));

    assertThat(
        target.rows("TABLE copy ORDER BY id"),
        is(source.rows("SELECT * FROM t WHERE ts = 3 ORDER BY id")));
    assertThat(target.value("SELECT count(DISTINCT xmin::text) FROM copy"), is("4"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"CHECK (id <> 7)", "REFERENCES known DEFERRABLE INITIALLY DEFERRED"})
  void aRowThatOneShardRefusesKeepsEveryShardOut(String constraint) {
    into(APPEND);
    fill(20, "'2024-01-01'");
    target.execute(
        "CREATE TABLE known (id int PRIMARY KEY)",
        "INSERT INTO known SELECT i FROM generate_series(1, 20) i WHERE i <> 7",
        "CREATE TABLE copy (id int " + constraint + ", v text, ts timestamp)");

    tidemark("run").fails(1, "TM211", "violates");
    assertThat(List.of(copy(), watermark()), contains("", "none"));

    source.execute("DELETE FROM t WHERE id = 7");
    run();
    assertCopied();
  }

  @Test
  void rowsThatNeedEachOtherArePublishedInOneTransaction() {
    into(MERGE);
    source.execute("INSERT INTO t SELECT i, 'v' || i, '2024-01-01' FROM generate_series(1, 8) i");
    target.execute("CREATE TABLE copy (id int PRIMARY KEY, v text UNIQUE, ts timestamp)");
    run().quietly();
    source.execute("UPDATE t SET v = 'v' || id % 8 + 1, ts = '2024-01-02'");

    run().warns("TM537", "one connection").prints("8 updated");

    assertCopied();
  }

  @Test
  void aCommitIsFinishedWithItsShardsAfterTheSettingIsRemoved() {
    publishThreeOfFourShards();
    target.execute("DROP TRIGGER fail ON tidemark_commits");
    edit(PIPELINE, ", publish_connections: 4", "");

    run().warns("TM505", "now finished");

    assertCopied();
  }

  @Test
  void anAppendWhoseStageIsGoneIsNotLoadedTwice() {
    publishThreeOfFourShards();
    target.execute("DROP TRIGGER fail ON tidemark_commits");
    targetTables().stream()
        .filter(table -> table.startsWith("tidemark_stage"))
        .forEach(table -> target.execute("DROP TABLE " + table));

    tidemark("run")
        .fails(
            1, "TM224", "the stage table is gone", "empty the table, and run with --full-refresh");

    target.execute("TRUNCATE copy");
    run("--full-refresh");
    assertCopied();
  }

  @Test
  void anAppendWhoseStateIsGoneIsNotLoadedTwice() {
    publishThreeOfFourShards();
    target.execute("DROP TRIGGER fail ON tidemark_commits");
    Folders.delete(folder.resolve(".tidemark"));
    tidemark("state", "set", "src.t", "--value", "2024-01-01", "--yes").succeeds();

    tidemark("run").fails(1, "TM224", "restore the state");
    tidemark("run").fails(1, "TM224");

    assertThat(target.value("SELECT count(*) FROM copy"), is("16"));
    target.execute("TRUNCATE copy");
    run("--full-refresh");
    assertCopied();
  }

  @Test
  void aFirstLoadStartsOverIfItsPublishedShardsWereRemoved() {
    into(APPEND.replace("'copy'", "'other'"));
    fill(20, "'2024-01-02'");
    run();
    into(APPEND);
    target.execute("CREATE TABLE copy (LIKE other)");
    target.execute(FAIL_THIRD_SHARD);
    tidemark("run", "--full-refresh").fails(1, "TM224");
    target.execute("DROP TRIGGER fail ON tidemark_commits", "TRUNCATE copy");

    run("--full-refresh").warns("abandoned", "the table was emptied");

    assertCopied();
  }

  private void publishThreeOfFourShards() {
    into(APPEND);
    insert(0, "2024-01-01");
    run();
    fill(20, "'2024-01-02'");
    target.execute(FAIL_THIRD_SHARD);

    tidemark("run").fails(1, "TM224", "disk full", "run again, which publishes the rest");

    assertThat(target.value("SELECT count(*) FROM copy"), is("16"));
    assertThat(watermark(), startsWith("2024-01-01"));
  }

  @Test
  void aStrategyThatNeedsAllRowsRefusesTheSetting() {
    into("sink('dst', 'copy', strategy: 'scd2', publish_connections: 4)");

    tidemark("run").fails(2, "'publish_connections' applies only to the strategies");
  }
}
