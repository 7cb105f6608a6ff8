package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IncrementalTest extends PostgresMirrorFixture {
  private void declareIn(String form) {
    if (form.equals("sql")) {
      read("");
      write(PIPELINE, SINKS + ALL + " WHERE ts > {{ watermark('src', 't') }}");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yaml", "sql"})
  void loadsEverythingThenOnlyWhatChangedThenNothing(String form) {
    declareIn(form);
    insert(1, "2024-01-01 09:00");
    insert(2, "2024-01-02 09:00");
    run()
        .quietly()
        .prints(
            "dst.copy: 2 read, 2 inserted, 0 updated, 0 deleted; watermark none ->"
                + " 2024-01-02T09:00:00.000000");
    source.execute("UPDATE t SET v = 'b', ts = '2024-01-03' WHERE id = 1");
    insert(3, "2024-01-04");

    run().prints("dst.copy: 2 read, 1 inserted, 1 updated", "lake.log: 2 read, 2 inserted");

    assertThat(copy(), is("1b 2a 3a"));
    assertThat(log(), is("1a 1b 2a 3a"));
    runIdle().quietly().prints("0 read", "watermark stays 2024-01-04T00:00:00.000000");
    assertNoLeftovers();
  }

  @ParameterizedTest
  @ValueSource(strings = {"yaml", "sql"})
  void case34BothSinksCatchUpAfterTheSecondRefusesARow(String form) {
    declareIn(form);
    edit(
        PIPELINE,
        "'accept') }} ]",
        "'accept') }}, {{ sink('dst', 'history', duplicates: 'accept') }}, {{ sink('dst', 'strict',"
            + " strategy: 'merge') }} ]");
    target.execute(
        "CREATE TABLE strict (id int PRIMARY KEY, v text CHECK (v <> 'bad'), ts timestamp)");
    insert(1, "2024-01-01");
    run();
    insert(2, "2024-01-02");
    source.execute("INSERT INTO t VALUES (3, 'bad', '2024-01-03')");

    tidemark("run").fails(1, "TM211", "dst.strict", "strict_v_check");
    assertThat(watermark(), is("2024-01-01T00:00:00.000000"));
    assertThat(log(), is("1a"));
    tidemark("state", "show").prints("dst.history is ahead, at 2024-01-03");
    tidemark("run").fails(1, "TM211");
    source.execute("UPDATE t SET v = 'good' WHERE id = 3");
    run();

    assertBothHold("1a 2a 3good");
    assertThat(
        target.rows("SELECT id || v FROM strict ORDER BY id"), contains("1a", "2a", "3good"));
    assertThat(
        target.rows("SELECT id || v FROM history ORDER BY 1"),
        contains("1a", "2a", "3bad", "3good"));
    assertThat(tidemark("state", "show").out(), not(containsString("ahead")));
    runIdle();
    assertNoLeftovers();
  }

  @Test
  void case5MicrosecondsTellRowsApart() {
    insert(1, "2024-01-01 09:00:00.999600");
    run();
    insert(2, "2024-01-01 09:00:00.999700");
    run();
    runIdle();

    assertMirrored();
    assertThat(
        tidemark("state", "show", "--json").out().strip(),
        is(
            "[{\"key\":\"src.t\",\"cursor\":\"ts\",\"type\":\"timestamp\",\"value\":\"2024-01-01T09:00:00.999700\"}]"));
  }

  @Test
  @Tag("slow")
  void case10AnIncrementTouchesOnlyTheChangedRows() throws InterruptedException {
    fill(1_000_000, "timestamp '2024-01-01' + i * interval '1 second'");
    run();
    source.execute(
        "UPDATE t SET v = 'b', ts = timestamp '2024-06-01' + id * interval '1 ms' WHERE id % 100000"
            + " = 7");
    long before = rowsTouched();

    run().prints("dst.copy: 10 read, 0 inserted, 10 updated");

    assertThat(rowsTouched() - before, is(allOf(greaterThan(9L), lessThan(60L))));
    assertThat(
        target.value("SELECT count(*), count(*) FILTER (WHERE v = 'b') FROM copy"),
        is("1000000|10"));
    assertThat(
        parquet("lake", "SELECT count(*), count(DISTINCT id) FROM files"),
        contains("1000010|1000000"));
  }

  /**
   * A backend reports its counts when it ends, and the collector of older servers lags a little.
   */
  private long rowsTouched() throws InterruptedException {
    Thread.sleep(1200);
    return Long.parseLong(
        source.value(
            "SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE"
                + " relname = 't') FROM pg_stat_user_tables WHERE relname = 't'"));
  }

  @Test
  void theWatermarkPassesRowsThatTheSqlDrops() {
    write(PIPELINE, SINKS + "SELECT id, upper(v) AS v FROM {{ source('src', 't') }} WHERE id < 2");
    insert(1, "2024-01-01");
    run();
    insert(2, "2024-01-02");

    runIdle();

    assertBothHold("1A");
    assertThat(watermark(), startsWith("2024-01-02"));
    assertThat(target.rows("SELECT * FROM copy"), contains("1|A"));
  }

  @Test
  void theHighestCursorWinsARepeatedKeyEvenIfTheSqlLeavesItOut() {
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', keys: ['v']) }} SELECT v, id FROM {{"
            + " source('src', 't') }}");
    insert(1, "2024-01-02");
    insert(2, "2024-01-03");
    insert(3, "2024-01-01");

    run().quietly();

    assertThat(target.rows("SELECT * FROM copy"), contains("a|2"));
  }

  @Test
  void aRepeatedKeyFollowsOrderByOrIsRefused() {
    insert(1, "2024-01-02");
    insert(2, "2024-01-01");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', keys: ['v'], duplicates: 'fail') }} "
            + ALL);
    tidemark("run").fails(1, "TM210", "more than one row");

    edit(PIPELINE, "duplicates: 'fail'", "order_by: 'id'");
    run();
    insert(0, "2024-01-03");
    run();

    assertThat(copy(), is("2a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "id + 0 AS id, v"})
  void aTextCursorOrdersARepeatedKeyAsInstants(String select) {
    cursorOf("text");
    write(PIPELINE, SINKS.replace("['id']", "['v']") + ALL.replace("*", select));
    insert(1, "2024-05-01T09:00:00+00:00");
    insert(2, "2024-05-01T15:00:00+07:00");

    run().quietly();

    assertThat(List.of(copy(), log()), contains("1a", "1a 2a"));
  }

  @Test
  void aNullKeyIsAnError() {
    write(PIPELINE, SINKS + "SELECT nullif(id, 2) AS id, v FROM {{ source('src', 't') }}");
    fill(2, "'2024-01-01'");

    tidemark("run").fails(1, "TM210", "'id' is NULL");

    assertBothHold("");
    assertNoLeftovers();
  }

  @Test
  void anExistingTableKeepsItsExtraColumnsAndTakesOnlyWhatFits() {
    target.execute(
        "CREATE TABLE copy (id bigint PRIMARY KEY, note text DEFAULT 'kept', v varchar(3), ts"
            + " timestamp)",
        "CREATE VIEW seen AS SELECT * FROM copy");
    insert(1, "2024-01-01");
    run();
    source.execute("INSERT INTO t VALUES (2, 'long', '2024-01-02')");

    tidemark("run").fails(1, "TM206", "column 'v'", "'long'");

    assertThat(target.rows("SELECT id, note, v FROM seen"), contains("1|kept|a"));
    assertThat(watermark(), startsWith("2024-01-01"));
  }

  @Test
  void aChangeOfColumnsStopsTheRunAndSaysHowToGoOn() {
    insert(1, "2024-01-01");
    run();
    source.execute("ALTER TABLE t ADD extra int", "INSERT INTO t VALUES (2, 'a', '2024-01-02', 5)");
    tidemark("run")
        .fails(1, "TM209", "'extra' is new", "state set src.t --value 2024-01-01T00:00:00.000000");
    tidemark("state", "set", "src.t", "--value", "2024-01-01T00:00:00.000000", "--yes")
        .succeeds()
        .quietly();
    tidemark("run").fails(1, "TM209", "ADD COLUMN \"extra\" integer");
    target.execute("ALTER TABLE copy ADD extra int");

    run().quietly();

    assertMirrored();
  }

  @Test
  void aFullReadReplacesOrAppendsAndKeepsNoWatermark() {
    read("");
    write(
        PIPELINE,
        "INSERT INTO [{{ sink('dst', 'copy', strategy: 'replace') }}, {{ sink('lake', 'log',"
            + " strategy: 'replace') }}, {{ sink('dst', 'pile') }}] "
            + ALL);
    fill(2, "NULL");
    run();
    source.execute("DELETE FROM t WHERE id = 1");

    run().prints("dst.copy: 1 read, 1 inserted, 0 updated, 2 deleted");

    assertMirrored();
    assertThat(target.rows("SELECT id FROM pile ORDER BY id"), contains("1", "2", "2"));
    assertThat(watermark(), is("none"));
  }

  @Test
  void anEmptySourceCreatesItsTableAndNoFile() {
    run();
    assertThat(target.value("SELECT count(*) FROM copy"), is("0"));
    runIdle();
    assertThat(Folders.files(folder.resolve("lake"), ".parquet"), is(empty()));

    insert(1, "2024-01-01");
    run();

    assertMirrored();
  }

  @Test
  void oneEntitysFailureDoesNotStopTheOthersUnlessAsked() {
    write(
        "pipelines/a.sql",
        "INSERT INTO {{ sink('dst', 'other') }} SELECT * FROM {{ source('src', 'missing') }}");
    insert(1, "2024-01-01");
    tidemark("run", "--fail-fast").fails(1, "TM201").prints("dst.copy: skipped");
    assertBothHold("");

    tidemark("run").fails(1, "has no table 'missing'").prints("dst.other: FAILED");

    assertMirrored();
  }

  @Test
  void anotherSourceDatabaseStopsTheRun() {
    fill(2, "date '2023-12-31' + i");
    run();
    sourceDb = PostgresServer.shared().newDatabase();
    source = sourceDb.sql();
    cursorOf("timestamp");
    sync("");

    tidemark("run").fails(1, "TM213", "is now read from", "tidemark reset src.t");
  }

  @Test
  void anotherCursorResetsTheEntityAndAnotherTypeStopsIt() {
    fill(2, "date '2023-12-31' + i");
    run();
    source.execute("ALTER TABLE t ALTER ts TYPE timestamptz");
    tidemark("run").fails(1, "TM213", "was timestamp and is now timestamptz");
    source.execute("ALTER TABLE t ALTER ts TYPE timestamp");
    edit("connections.yml", "cursor: ts", "cursor: id");

    run().warns("TM504", "had the cursor 'ts'", "TM512");

    assertThat(List.of(copy(), log(), watermark()), contains("1a 2a", "1a 1a 2a 2a", "2"));
  }

  @Test
  void anUnconstrainedNumberIsComputedWithExactlyOrRefused() {
    source.execute(
        "ALTER TABLE t ADD n numeric", "INSERT INTO t VALUES (1, 'a', '2024-01-01', 2.5)");
    write(
        PIPELINE,
        SINKS + "SELECT id, (n * 2)::decimal(4,1)::varchar AS v FROM {{ source('src', 't') }}");
    run();
    source.execute("INSERT INTO t VALUES (2, 'a', '2024-01-02', 1 / 7.0)");

    tidemark("run").fails(1, "TM206", "column 'n'", "0.14285714285714285714");

    assertBothHold("15.0");
  }
}
