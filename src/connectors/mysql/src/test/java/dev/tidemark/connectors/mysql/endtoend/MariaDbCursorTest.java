package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.MirrorFixture;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cursor cases, from one MariaDB database into another and into a Parquet log. */
@Tag("mysql")
class MariaDbCursorTest extends ProjectFixture {
  private MariaDb sourceDb;
  private MariaDb targetDb;
  private Sql source;

  @BeforeEach
  void createDatabases() {
    assumeTrue(MariaDbServer.isAvailable());
    sourceDb = MariaDbServer.shared().newDatabase();
    targetDb = MariaDbServer.shared().newDatabase();
    source = sourceDb.sql();
    write("project.yml", "engine: {threads: 2}");
    write(MirrorFixture.PIPELINE, MirrorFixture.SINKS + MirrorFixture.ALL);
    cursorOf("datetime(6)");
    read("", "");
  }

  private void cursorOf(String type) {
    source.execute(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (id int PRIMARY KEY, v text, ts " + type + ", INDEX (ts))");
  }

  private void read(String options, String sync) {
    write(
        "connections.yml",
        "src: {"
            + sourceDb.settings()
            + ", entities: {t: {read: {"
            + options
            + "sync: {mode: incremental, cursor: ts, "
            + sync
            + "}}}}}\n"
            + "dst: {"
            + targetDb.settings()
            + "}\nlake: {connector: localfiles, root: lake}\n");
  }

  private void insert(int id, String cursor) {
    source.execute("SET sql_mode = ''", "INSERT INTO t VALUES (" + id + ", 'a', " + cursor + ")");
  }

  /** Adds the rows 1 to {@code count}. The cursor is an expression of {@code i}. */
  private void fill(int count, String cursor) {
    source.execute(
        "INSERT INTO t WITH RECURSIVE n (k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM n WHERE k <"
            + " 499) SELECT i, 'a', "
            + cursor
            + " FROM (SELECT 500 * a.k + b.k + 1 AS i FROM n a, n b) numbers WHERE i <= "
            + count,
        "ANALYZE TABLE t");
  }

  private static String rows(Sql database, String table) {
    return String.join(" ", database.rows("SELECT concat(id, v) FROM " + table + " ORDER BY id"));
  }

  private String log() {
    return String.join(" ", parquet("lake", "SELECT id || v FROM files ORDER BY id, v"));
  }

  private void assertBothHold(String rows) {
    assertThat(List.of(rows(targetDb.sql(), "copy"), log()), contains(rows, rows));
  }

  private void assertMirrored() {
    assertBothHold(rows(source, "t"));
  }

  private Result runIdle() {
    Supplier<List<Object>> marks =
        () -> List.of(listing("lake"), targetDb.sql().rows("SELECT epoch FROM tidemark_commits"));
    List<Object> before = marks.get();
    Result result = run();
    assertThat(marks.get(), is(before));
    return result;
  }

  private static String add(int id) {
    return "INSERT INTO t (id, v) VALUES (" + id + ", 'a')";
  }

  @ParameterizedTest
  @ValueSource(strings = {"datetime(6) DEFAULT now(6)", "bigint AUTO_INCREMENT"})
  void case1ARowThatCommitsLateIsLoadedOnce(String type) {
    cursorOf(type);
    try (Sql.Held late = source.hold().execute("BEGIN", add(1))) {
      source.execute(add(2));
      run().quietly();
      assertBothHold("2a");
      late.execute("COMMIT");
    }
    run().quietly();
    runIdle();
    assertMirrored();
  }

  @Test
  void aStatementThatWaitsBeforeItWritesHoldsTheFloorAsItBecomesATransaction() {
    cursorOf("timestamp(6) DEFAULT now(6)");
    source.execute(add(1));
    run();
    try (Sql.Held gate = source.hold().execute("DO get_lock('gate', 0)");
        Sql.Held late = source.hold().execute("BEGIN")) {
      CompletableFuture<?> waiting =
          CompletableFuture.runAsync(
              () ->
                  late.execute(
                      "INSERT INTO t (id, v) VALUES (2, if(get_lock('gate', 60), 'a', 'b'))"));
      while (source
          .rows("SELECT 1 FROM information_schema.processlist WHERE state = 'User lock'")
          .isEmpty()) {
        Thread.onSpinWait();
      }
      source.execute(add(3));
      run();
      gate.execute("DO release_lock('gate')");
      waiting.join();
      source.execute(add(4));
      run();
      late.execute("COMMIT");
    }
    run().prints("lake.log: 1 read");
    assertMirrored();
  }

  @Test
  void withoutTheProcessPrivilegeTheRunWarnsUntilLookbackIsSet() {
    String reader = "reader_" + sourceDb.name();
    source.execute(
        "CREATE USER " + reader + " IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT ON t TO " + reader);
    insert(1, "'2024-01-01'");
    write(
        "connections.yml",
        Folders.read(folder.resolve("connections.yml"))
            .replaceFirst("user: \\w+", "user: " + reader));
    run().warns("TM511", "PROCESS", "lookback");
    edit("connections.yml", "cursor: ts", "cursor: ts, lookback: 1h");
    runIdle().quietly();
    assertMirrored();
  }

  @Test
  void case2ATieIsLoadedOnce() {
    insert(1, "'2024-01-01 09:00'");
    run();
    insert(2, "'2024-01-01 09:00'");
    run().prints("lake.log: 1 read");
    runIdle();
    assertMirrored();
  }

  @Test
  @Tag("slow")
  void case3ManyRowsOnAWindowsEdgeSurviveAKill() {
    read("partitions: 4, ", "max_window: 1d, initial: 2024-01-01");
    fill(50_000, "'2024-01-02'");
    insert(50_001, "'2024-01-02 00:00:00.000001'");
    crash(new FaultInjector().killedAfter("finish lake", 2));
    run("--until-caught-up");
    runIdle();
    assertMirrored();
    assertThat(targetDb.sql().rows("SHOW TABLES"), contains("copy", "tidemark_commits"));
  }

  @Test
  void case4UpdatesBetweenTwoSplitsBothArrive() {
    write("project.yml", "engine: {threads: 1}");
    read("partitions: 2, ", "");
    fill(6, "timestamp '2024-01-01 00:00:00' + INTERVAL i HOUR");
    FaultInjector between =
        new FaultInjector()
            .before(
                "read src.t",
                2,
                () -> source.execute("UPDATE t SET v = 'b', ts = '2024-02-01' WHERE id IN (1, 5)"));
    tidemark(between, "run").succeeds();
    run();
    assertThat(between.allFired(), is(true));
    assertThat(
        List.of(rows(targetDb.sql(), "copy"), log()),
        contains("1b 2a 3a 4a 5b 6a", "1a 1b 2a 3a 4a 5b 6a"));
  }

  @Test
  void case5MicrosecondsTellRowsApart() {
    insert(1, "'2024-01-01 09:00:00.999600'");
    run();
    insert(2, "'2024-01-01 09:00:00.999700'");
    run();
    runIdle();
    assertMirrored();
    assertThat(watermark(), is("2024-01-01T09:00:00.999700"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"datetime(6)", "timestamp(6) NULL"})
  void case6TheZonesOfTheJvmAndTheServerChangeNothing(String type) {
    cursorOf(type);
    TimeZone own = TimeZone.getDefault();
    String servers = source.value("SELECT @@global.time_zone");
    try {
      source.execute("SET GLOBAL time_zone = '-05:00'");
      int id = 0;
      for (String zone : List.of("America/Denver", "Asia/Kolkata", "Europe/Berlin")) {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        insert(++id, "timestamp '2024-03-31 01:00:00' + INTERVAL " + 30 * id + " MINUTE");
        run();
      }
    } finally {
      TimeZone.setDefault(own);
      source.execute("SET GLOBAL time_zone = '" + servers + "'");
    }
    assertMirrored();
    assertThat(
        targetDb.sql().rows("SELECT date_format(ts, '%H:%i') FROM copy ORDER BY id"),
        contains("01:30", "02:00", "02:30"));
    assertThat(watermark(), is("2024-03-31T02:30:00.000000"));
  }

  @Test
  void case7TextIsComparedAsInstants() {
    cursorOf("varchar(40)");
    insert(1, "'2024-05-01T15:00:00+07:00'");
    run();
    insert(2, "'2024-05-01T09:00:00+00:00'");
    run();
    insert(3, "'n/a'");
    tidemark("run").fails(1, "TM203", "'n/a'");
    assertBothHold("1a 2a");
  }

  @ParameterizedTest
  @CsvSource({"datetime, NULL", "date NOT NULL, 0", "timestamp NOT NULL, 0"})
  void case8NullAndZeroCursorsComeWithTheFirstLoadAndAreCountedAfterIt(String type, String none) {
    cursorOf(type);
    read("", "max_window: 1d");
    insert(1, none);
    insert(2, "'2024-01-01'");
    insert(3, "'2024-02-01'");
    run();
    insert(4, none);
    run().warns("TM501", "NULL in 1 row of src.t");
    assertBothHold("1a 2a 3a");
  }

  @Test
  void case9RowsFarInThePastAndFutureAreLoadedOnce() {
    read("", "max_window: 1d");
    insert(1, "'1955-11-05'");
    insert(2, "'1970-01-01'");
    insert(3, "'9999-12-31 23:59:59.999999'");
    run("--until-caught-up").warns("TM508").prints("caught up after 2 slices");
    insert(4, "now(6)");
    run("--until-caught-up").quietly();
    runIdle().quietly();
    assertMirrored();
  }

  @Test
  void case10AnIncrementTouchesOnlyTheChangedRows() {
    fill(100_000, "timestamp '2024-01-01 00:00:00' + INTERVAL i SECOND");
    run();
    source.execute(
        "UPDATE t SET v = 'b', ts = timestamp '2024-06-01 00:00:00' + INTERVAL id SECOND WHERE id %"
            + " 10000 = 7");
    long before = rowsTouched();
    run().prints("dst.copy: 10 read, 0 inserted, 10 updated");
    // The server's count has the target's rows and the catalog's in it too.
    assertThat(rowsTouched() - before, is(lessThan(10_000L)));
    assertThat(targetDb.sql().value("SELECT count(*), sum(v = 'b') FROM copy"), is("100000|10"));
  }

  private long rowsTouched() {
    return source.rows("SHOW GLOBAL STATUS LIKE 'Handler_read%'").stream()
        .mapToLong(row -> Long.parseLong(row.split("\\|")[1]))
        .sum();
  }

  @Test
  void case13ATinyIntAHugeCursorAndAZeroDateArriveAsTheyAreMeant() {
    source.execute(
        "DROP TABLE t",
        "SET sql_mode = ''",
        "CREATE TABLE t (id int PRIMARY KEY, v tinyint(1), day date, ts bigint unsigned)",
        "INSERT INTO t VALUES (1, 7, '0000-00-00', 9223372036854775809), (2, 0, '0000-00-00',"
            + " 18446744073709551614)");
    run().warns("TM518", "column 'day' of src.t holds 0000-00-00 in 2 rows");
    source.execute("INSERT INTO t VALUES (3, 1, '2024-01-01', 18446744073709551615)");
    run().prints("1 read");
    List<String> rows =
        List.of(
            "1|7|NULL|9223372036854775809",
            "2|0|NULL|18446744073709551614",
            "3|1|2024-01-01|18446744073709551615");
    assertThat(parquet("lake", "FROM files ORDER BY id"), is(rows));
    assertThat(targetDb.sql().rows("SELECT id, v + 0, day, ts FROM copy ORDER BY id"), is(rows));
    assertThat(watermark(), is("18446744073709551615"));
  }

  @Test
  void case14ANulCharacterCannotGoIntoPostgres() {
    PostgresDb postgres = PostgresServer.shared().newDatabase();
    edit("connections.yml", targetDb.settings(), postgres.settings());
    insert(1, "'2024-01-01'");
    run();
    source.execute("INSERT INTO t VALUES (2, concat('a', char(0)), '2024-01-02')");
    tidemark("run").fails(1, "TM206", "column 'v'", "U+0000");
    assertThat(
        List.of(rows(postgres.sql(), "copy"), log(), watermark()),
        contains("1a", "1a", "2024-01-01T00:00:00.000000"));
  }

  @Test
  void aRangeIsReloadedIntoAnAppendedTableOnce() {
    write(
        MirrorFixture.PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', duplicates: 'accept') }} " + MirrorFixture.ALL);
    fill(3, "timestamp '2024-01-01 00:00:00' + INTERVAL i DAY");
    run();
    source.execute("UPDATE t SET v = 'b'");
    run("--from", "2024-01-03", "--to", "2024-01-03");
    assertThat(rows(targetDb.sql(), "copy"), is("1a 2b 3a"));
  }
}
