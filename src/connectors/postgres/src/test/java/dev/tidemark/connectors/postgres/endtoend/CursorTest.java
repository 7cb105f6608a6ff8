package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CursorTest extends PostgresMirrorFixture {
  @Test
  void case2ATieIsLoadedOnce() {
    insert(1, "2024-01-01 09:00");
    run();
    insert(2, "2024-01-01 09:00");
    run().prints("lake.log: 1 read");
    runIdle();
    assertMirrored();

    source.execute("UPDATE t SET v = 'b' WHERE id = 1");
    run();
    runIdle();

    assertThat(List.of(copy(), log()), contains("1b 2a", "1a 1b 2a"));
  }

  @Test
  void identicalRowsOfATableWithNoKeyAreCounted() {
    source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
    insert(1, "2024-01-01");
    insert(1, "2024-01-01");
    run();
    insert(1, "2024-01-01");
    run();
    runIdle();

    assertThat(log(), is("1a 1a 1a"));
  }

  @Test
  void case4UpdatesBetweenTwoSplitsBothArrive() {
    write("project.yml", "engine: {threads: 1}");
    read("partitions: 2, sync: {mode: incremental, cursor: ts}");
    fill(6, "timestamp '2024-01-01' + i * interval '1 hour'");
    FaultInjector between =
        new FaultInjector()
            .before(
                "read src.t",
                2,
                () -> source.execute("UPDATE t SET v = 'b', ts = '2024-02-01' WHERE id IN (1, 5)"));

    tidemark(between, "run").succeeds();
    run();

    assertThat(between.allFired(), is(true));
    assertThat(List.of(copy(), log()), contains("1b 2a 3a 4a 5b 6a", "1a 1b 2a 3a 4a 5b 6a"));
  }

  @Test
  void case7TextIsComparedAsInstants() {
    cursorOf("text");
    insert(1, "2024-05-01T15:00:00+07:00");
    run();
    insert(2, "2024-05-01T09:00:00+00:00");
    run();
    insert(3, "n/a");

    tidemark("run").fails(1, "TM203", "'n/a'", "cursor_format");

    assertBothHold("1a 2a");
    assertThat(watermark(), is("2024-05-01T09:00:00.000000"));
  }

  @Test
  void textInAPatternIsReadInItsZone() {
    cursorOf("varchar(20)");
    sync("cursor_format: 'dd/MM/yyyy HH:mm', timezone: Asia/Tokyo, max_window: 20d");
    insert(1, "31/01/2024 09:00");
    insert(2, "01/03/2024 09:00");
    run();
    assertBothHold("1a");

    run();

    assertMirrored();
    assertThat(watermark(), is("2024-03-01T00:00:00.000000"));
  }

  @Test
  void case8NullCursorsComeWithTheFirstLoadAndAreCountedAfterIt() {
    sync("max_window: 1d");
    insert(1, null);
    insert(2, "2024-01-01");
    insert(3, "2024-02-01");
    run().quietly();
    insert(4, null);

    run().warns("TM501", "NULL in 1 row of src.t");
    runIdle().warns("TM501");

    assertBothHold("1a 2a 3a");
  }

  @Test
  void onNullCursorSkipsFailsOrLoads() {
    insert(1, null);
    insert(2, "2024-01-01");
    sync("on_null_cursor: fail");
    tidemark("run").fails(1, "TM203", "NULL in 1 row");
    sync("on_null_cursor: skip");
    run().quietly();
    assertBothHold("2a");
    sync("on_null_cursor: load");
    tidemark("run").fails(2, "TM112", "lake.log");

    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} " + ALL);
    run();
    source.execute("UPDATE t SET v = 'b' WHERE id = 1");
    run();

    assertThat(copy(), is("1b 2a"));
  }

  @ParameterizedTest
  @CsvSource({"'', 1 slice", "max_window: 1d, 2 slices"})
  void case9RowsFarInThePastAndFutureAreLoadedOnce(String window, String slices) {
    sync(window);
    insert(1, "1955-11-05");
    insert(2, "1970-01-01");
    insert(3, "2204-01-01");
    run("--until-caught-up").warns("TM508", "2204-01-01").prints("caught up after " + slices);
    assertThat(watermark(), is("1970-01-01T00:00:00.000000"));
    source.execute("INSERT INTO t VALUES (4, 'a', localtimestamp)");

    run("--until-caught-up").quietly();
    runIdle().quietly();

    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamp", "timestamptz"})
  void infinityAtEitherEndStopsNothing(String type) {
    cursorOf(type);
    sync("max_window: 1d");
    insert(1, "infinity");
    insert(2, "-infinity");
    insert(3, "0044-03-15 BC");
    run("--until-caught-up").warns("TM508", "infinity");
    insert(4, "2024-01-01");
    insert(5, "infinity");

    run("--until-caught-up").warns("TM508");
    runIdle();

    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo"})
  void aZonelessValueAFewHoursAheadHidesNoLaterRow(String serverZone) {
    source.execute("ALTER DATABASE " + sourceDb.name() + " SET timezone = '" + serverZone + "'");
    source.execute("INSERT INTO t VALUES (1, 'a', localtimestamp + interval '5 hours')");
    run().quietly();
    source.execute("INSERT INTO t VALUES (2, 'a', localtimestamp)");
    run();
    runIdle();

    assertMirrored();
  }

  @Test
  void aDecimalIsComparedAtAnySize() {
    cursorOf("numeric");
    insert(1, "9.5");
    insert(2, "100000000000000000000000000000000000000000.0000000001");
    run();
    insert(3, "100000000000000000000000000000000000000000.0000000002");
    run();
    runIdle();

    assertMirrored();
    assertThat(watermark(), is("100000000000000000000000000000000000000000.0000000002"));
  }

  @Test
  void anIntegerReachesBothEndsOfItsType() {
    cursorOf("bigint");
    sync("max_window: 10");
    insert(1, Long.toString(Long.MIN_VALUE));
    insert(2, Long.toString(Long.MAX_VALUE));

    run("--until-caught-up").prints("after 2 slices");
    runIdle();

    assertMirrored();
  }

  @Test
  void aDateWaitsUntilItsDayHasEnded() {
    cursorOf("date");
    sync(
        "timezone: Etc/GMT"
            + String.format(Locale.ROOT, "%+d", OffsetDateTime.now(ZoneOffset.UTC).getHour() - 12));
    source.execute(
        "INSERT INTO t VALUES (1, 'a', current_date - 1), (2, 'a', current_date), (3, 'a',"
            + " current_date + 400)");
    run().warns("TM509", "2 rows");
    runIdle().warns("TM509");
    assertBothHold("1a");

    sync("hold_back: false");
    run().warns("TM508");

    assertMirrored();
  }

  @Test
  void aColumnCastInTheQueryIsACursor() {
    cursorOf("inet");
    insert(1, "10.0.0.9");
    tidemark("run").fails(1, "TM203", "inet", "CAST");
    read(
        "query: \"SELECT id, v, ts - inet '0.0.0.0' AS n FROM t;\", sync: {mode: incremental,"
            + " cursor: n}");
    run();
    insert(2, "10.0.0.10");

    run().prints("1 read");

    assertMirrored();
  }

  @Test
  void aColumnDeclaredAsAnotherTypeIsComparedAsThatType() {
    cursorOf("text");
    read("columns: {id: int, v: varchar, ts: bigint}, sync: {mode: incremental, cursor: ts}");
    insert(1, "9");
    run();
    insert(2, "10");
    run();

    assertMirrored();
    assertThat(watermark(), is("10"));
  }

  @ParameterizedTest
  @CsvSource({
    "boolean,'',1,TM203",
    "float8,'',1,TM203",
    "uuid,'',1,TM203",
    "bigint,max_window: 1d,2,a whole number",
    "timestamp,lookback: 5,2,a duration",
    "date,max_window: 1h,2,whole days",
    "timestamp,hold_back: false,2,date cursor",
    "bigint,until: now,2,a number",
    "bigint,timezone: UTC,2,dates or times",
    "bigint,'initial: 5, until: 5',2,is not past"
  })
  void anUnusableCursorOrSettingIsRefused(String type, String setting, int exit, String text) {
    cursorOf(type);
    sync(setting);

    tidemark("run").fails(exit, text, "connections.yml:1");
  }

  @Test
  void pastTheOverlapLimitTheRunSaysWhatItCannotPromise() {
    sync("lookback: 1d, max_overlap_rows: 3");
    fill(6, "timestamp '2024-01-01' + i * interval '1 hour'");
    run().warns("TM510", "more than 3 rows");
    insert(7, "2024-01-01 04:30");

    run();
    runIdle();

    assertMirrored();
  }

  @Test
  void aCrowdAtOneValueIsReadAgainOnlyIfItGrows() {
    sync("max_overlap_rows: 2");
    fill(3, "'2024-01-01'");
    run().warns("TM510", "share the cursor");
    runIdle().quietly();
    insert(4, "2024-01-01");

    run().warns("TM510", "delivered again");
    runIdle().quietly();
    insert(5, "2024-01-02");
    run().quietly();

    assertThat(List.of(copy(), log()), contains("1a 2a 3a 4a 5a", "1a 1a 2a 2a 3a 3a 4a 5a"));
  }
}
