package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackfillTest extends PostgresMirrorFixture {
  private static final String DAILY = "timestamp '2024-01-01' + i * interval '1 day'";

  @Test
  void aWindowLimitsARunToOneSliceBetweenInitialAndUntil() {
    fill(9, DAILY);
    sync("max_window: 2d, initial: 2024-01-02, until: '2024-01-07T00:00:00Z'");
    tidemark("plan")
        .prints(
            "slice 1: ts > 2024-01-02T00:00:00.000000 AND ts <= 2024-01-04T00:00:00.000000",
            "slice 3:");

    run().prints("loaded 1 slice; more remain");
    assertBothHold("2a 3a");
    run("--until-caught-up").prints("caught up after 2 slices");

    assertBothHold("2a 3a 4a 5a 6a");
    runIdle();
  }

  @Test
  void maxRunsEndsABackfillAndSaysSo() {
    cursorOf("bigint");
    fill(10, "i * i * i");
    sync("max_window: '10', initial: 0");

    run("--until-caught-up", "--max-runs", "3", "--parallel-slices", "2")
        .prints("stopped by --max-runs after 3 slices");

    assertBothHold("1a 2a 3a 4a");
    assertThat(watermark(), is("64"));
  }

  @Test
  @Tag("slow")
  void case3ManyRowsOnAWindowsEdgeSurviveAKill() {
    read(
        "partitions: 4, sync: {mode: incremental, cursor: ts, max_window: 1d, initial:"
            + " 2024-01-01}");
    fill(50_000, "'2024-01-02'");
    insert(50_001, "2024-01-02 00:00:00.000001");
    crash(new FaultInjector().killedAfter("finish lake", 2));

    run("--until-caught-up");
    runIdle();

    assertMirrored();
    assertNoLeftovers();
  }

  @Test
  void aWindowInSqlJumpsGapsAndStopsAtItsCeiling() {
    read("");
    for (int id : List.of(1, 500, 501, 1700, 2000, 2001)) {
      insert(id, null);
    }
    write(
        PIPELINE,
        SINKS
            + ALL
            + " WHERE id > coalesce({{ watermark('src', 't') }}, 0) AND id <= least(coalesce({{"
            + " watermark('src', 't') }}, 0) + 500, 2000)");
    run();
    assertBothHold("1a 500a");

    run("--until-caught-up").prints("caught up after 2 slices");

    assertBothHold("1a 500a 501a 1700a 2000a");
    runIdle();
  }

  @ParameterizedTest
  @CsvSource({
    "ts >= W, 1a 2a 3a 3a",
    "ts > W - interval 36 hour, 1a 2a 2a 3a 3a",
    "W < ts, 1a 2a 3a"
  })
  void anOverlapInSqlIsDeliveredAsWritten(String condition, String logged) {
    read("");
    fill(3, DAILY);
    write(
        PIPELINE, SINKS + ALL + " WHERE " + condition.replace("W", "{{ watermark('src', 't') }}"));
    run();
    run();

    assertThat(List.of(copy(), log()), contains("1a 2a 3a", logged));
  }

  @Test
  void parallelSlicesKeepThoseBeforeOneThatCannotBeRead() {
    fill(6, DAILY);
    sync("max_window: 1d");
    write(
        PIPELINE,
        SINKS
            + "SELECT id, CASE WHEN v = 'bad' THEN error('bad row') ELSE v END AS v FROM {{"
            + " source('src', 't') }}");
    source.execute("UPDATE t SET v = 'bad' WHERE id = 4");

    tidemark("run", "--parallel-slices", "6").fails(1, "bad row");

    assertBothHold("1a 2a 3a");
    assertThat(watermark(), startsWith("2024-01-04"));
    assertNoLeftovers();
    source.execute("UPDATE t SET v = 'a' WHERE id = 4");
    run("--parallel-slices", "6");
    assertMirrored();
  }

  @Test
  void parallelSlicesKeepThoseBeforeOneThatASinkRefuses() {
    fill(5, DAILY);
    sync("max_window: 1d");
    target.execute("CREATE TABLE copy (id int PRIMARY KEY CHECK (id <> 3), v text, ts timestamp)");

    tidemark("run", "--parallel-slices", "5")
        .fails(1, "TM211")
        .prints("dst.copy: FAILED; 3 read, 2 inserted");

    assertBothHold("1a 2a");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void maxConcurrencyCapsTheSplitsThatReadAtOnce(int cap) {
    write("project.yml", "engine: {threads: 4}");
    read(
        "query: 'SELECT t.* FROM t, LATERAL (SELECT note(id)) n', sync: {mode: incremental, cursor:"
            + " ts, max_window: 1d}");
    edit("connections.yml", "src: {", "src: {max_concurrency: " + cap + ", ");
    fill(8, DAILY);
    // A read that finds more readers than the cap fails.
    source.execute(
        "CREATE FUNCTION note(id int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN IF current_query()"
            + " LIKE 'COPY%' THEN PERFORM pg_sleep(0.1); PERFORM pg_stat_clear_snapshot(); ASSERT"
            + " (SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state"
            + " = 'active' AND query LIKE 'COPY%') <= "
            + cap
            + "; END IF; RETURN id; END $$");

    run("--parallel-slices", "8", "--", "--targetParallelism=4");
    assertMirrored();
  }

  @Test
  void aRangeIsReloadedOnceAndTheWatermarkStays() {
    edit(
        PIPELINE,
        "'accept') }} ]",
        "'accept') }}, {{ sink('dst', 'history', duplicates: 'accept') }} ]");
    fill(4, DAILY);
    run();
    source.execute("UPDATE t SET v = 'b'");

    run("t", "--from", "2024-01-03", "--to", "2024-01-04").warns("TM512", "lake.log");

    assertThat(
        List.of(copy(), log(), watermark()),
        contains("1a 2b 3b 4a", "1a 2a 2b 3a 3b 4a", "2024-01-05T00:00:00.000000"));
    assertThat(
        target.rows("SELECT id || v FROM history ORDER BY 1"), contains("1a", "2b", "3b", "4a"));
  }

  @Test
  void aReloadIsRefusedWhereItsDeleteWouldCascade() {
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'history', duplicates: 'accept') }} " + ALL);
    fill(2, DAILY);
    run();
    target.execute(
        "ALTER TABLE history ADD UNIQUE (id)",
        "CREATE TABLE remarks (id int REFERENCES history (id) ON DELETE CASCADE)",
        "INSERT INTO remarks VALUES (1)");

    tidemark("run", "--from", "2024-01-01", "--to", "2024-01-09").fails(1, "'remarks' too");

    assertThat(target.rows("SELECT id FROM remarks"), contains("1"));
  }

  @Test
  void aCeilingThatFollowsTheClockMakesRowsWait() {
    read("");
    write(
        PIPELINE,
        SINKS + ALL + " WHERE ts > {{ watermark('src', 't') }} AND ts < now() - interval 1 hour");
    source.execute(
        "INSERT INTO t VALUES (1, 'a', localtimestamp - interval '2 hours'), (2, 'a',"
            + " localtimestamp - interval '1 minute')");
    run();
    assertBothHold("1a");
    edit(PIPELINE, "1 hour", "1 second");

    run();

    assertMirrored();
  }

  @Test
  void aReloadPastTheWatermarkLeavesAnAppendedTableNoRowTwice() {
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', duplicates: 'accept') }} " + ALL);
    fill(2, DAILY);
    tidemark("run", "--from", "2024-01-01", "--to", "2024-02-01").fails(2, "has no watermark");
    run();
    insert(3, "2024-01-03");
    insert(4, "2024-01-09");

    run("--from", "2024-01-01", "--to", "2024-02-01").warns("TM514");
    run();

    assertThat(copy(), is("1a 2a 3a 4a"));
  }
}
