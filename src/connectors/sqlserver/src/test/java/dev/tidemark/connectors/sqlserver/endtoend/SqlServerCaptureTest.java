package dev.tidemark.connectors.sqlserver.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogFixture;
import dev.tidemark.testing.cli.Result;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can go wrong with SQL Server's capture. The tests edit the stand-in's change tables. */
class SqlServerCaptureTest extends ChangeLogFixture {
  private SqlServerDb sourceDb;

  @Override
  protected Sql newSource() {
    sourceDb = SqlServer.shared().newDatabase();
    assumeFalse(sourceDb.live(), "these tests edit the change tables and the server's settings");
    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  private static String lsn(int number) {
    return String.format(Locale.ROOT, "0x%020X", number);
  }

  private void commitAt(int position) {
    source.execute("INSERT INTO cdc.lsn_time_mapping VALUES (" + lsn(position) + ", GETDATE())");
  }

  private void startAt100() {
    table("(1, 'a')", "(2, 'b')");
    commitAt(100);
    run();
    assertThat(watermark(), is(lsn(100)));
  }

  private void log(int command, int sequence, int operation, String row) {
    source.execute(
        "INSERT INTO cdc.dbo_t_CT VALUES ("
            + lsn(101)
            + ", "
            + command
            + ", "
            + lsn(sequence)
            + ", "
            + operation
            + ", "
            + row
            + ")");
  }

  @Test
  void case25ADeleteAndAnInsertThatShareASequenceLeaveTheRow() {
    startAt100();
    // As UPDATE t SET id = id + 1 is logged: by sequence alone, the row 2 would be lost.
    log(4, 2, 2, "3, 'b'");
    log(3, 1, 2, "2, 'a'");
    log(2, 2, 1, "2, 'b'");
    log(1, 1, 1, "1, 'a'");
    log(5, 3, 2, "3, 'c'");
    log(5, 3, 1, "3, 'b'");
    commitAt(101);
    run();
    assertThat(copy(), is("2a 3c"));
  }

  @Test
  void case26TheLowestPositionSaysWhetherChangesAreGone() {
    startAt100();
    log(1, 1, 2, "3, 'c'");
    commitAt(900);

    source.execute("UPDATE cdc.change_tables SET start_lsn = " + lsn(0));
    tidemark("run").fails(1, "TM217", "is unknown", "no permission");
    assertThat(watermark(), is(lsn(100)));
    source.execute("UPDATE cdc.change_tables SET start_lsn = " + lsn(101));
    tidemark("cdc", "status", "--json").succeeds().prints("\"health\":\"ok\"");
    run();
    assertThat(copy() + watermark(), is("1a 2b 3c" + lsn(900)));
    commitAt(950);
    runIdle();
    assertThat(watermark(), is(lsn(950)));
    commitAt(990);
    source.execute("UPDATE cdc.change_tables SET start_lsn = " + lsn(952));
    tidemark("run").fails(1, "TM218", "are gone", "--full-refresh");
  }

  @Test
  void aCaptureJobThatHasStoppedIsReported() {
    table("(1, 'a')");
    source.execute("UPDATE cdc.lsn_time_mapping SET tran_end_time = '2024-01-01'");
    run();
    run().warns("TM526", "capture job");
    source.execute("DELETE FROM cdc.lsn_time_mapping");
    tidemark("run").fails(1, "TM217", "SQL Server Agent");
  }

  private PrintedFix setupRefuses(String... why) {
    Result refused = tidemark("cdc", "setup").fails(1, why);
    assertThat(source.value("SELECT SCHEMA_ID('cdc')"), is("NULL"));
    List<PrintedFix> fixes = PrintedFix.all(refused.err(), "TM217");
    return fixes.get(fixes.size() - 1);
  }

  @Test
  void setupDoesNotCaptureALargeColumnWhileThatWouldFailItsWrites() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v nvarchar(max))");
    source.execute(setupRefuses("'v'", "65536 bytes", "7139").statements());
    tidemark("cdc", "setup").succeeds().warns("TM534", "TRUNCATE");
    run();
    commit("INSERT INTO t VALUES (1, 'a')");
    run().quietly();
    assertThat(copy(), is("1a"));
  }

  @Test
  void aLargeColumnThatIsNotReadStaysOutOfTheCapture() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9), body xml)");
    entities("t: {read: {columns: {id: int, v: varchar}, sync: {mode: cdc}}}");
    setup();
    assertThat(
        source.rows("SELECT column_name FROM cdc.captured_columns ORDER BY column_id"),
        contains("id", "v"));
    run();
    commit("INSERT INTO t VALUES (1, 'a', '<a/>')");
    run().quietly();
    assertThat(copy(), is("1a"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Agent XPs | 0 | SQL Server Agent is not running
          EngineEdition | 4 | has no change data capture
          ProductVersion | 13.0.1601.5 | 2016 SP2
          """)
  void setupRunsNothingOnAServerThatCannotCapture(String property, String value, String why) {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9))");
    SqlServer.shared().setProperty(sourceDb, property, value);
    setupRefuses(why);
  }

  @Test
  void setupWaitsForTheCaptureJobToStartOnANewInstance() {
    table("(1, 'a')");
    source.execute("UPDATE cdc.change_tables SET start_lsn = NULL");
    CompletableFuture<Void> job =
        CompletableFuture.runAsync(
            () -> source.execute("UPDATE cdc.change_tables SET start_lsn = " + lsn(10)),
            CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS));
    setup();
    assertThat(source.value("SELECT count(start_lsn) FROM cdc.change_tables"), is("1"));
    job.join();
  }

  @Test
  void textInAnotherCodePageIsRefusedBySetupAndWarnedOfByARun() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9) COLLATE Cyrillic_General_CI_AS)");
    setupRefuses("'v'", "code page", "nvarchar");
    source.execute("EXEC sys.sp_cdc_enable_db", "EXEC sys.sp_cdc_enable_table 'dbo', 't', NULL");
    run();
    commit("INSERT INTO t VALUES (1, 'a')");
    run().warns("TM526", "code page");
    assertThat(copy(), is("1a"));
  }

  @Test
  void aNullThatIsLoggedForANotNullColumnIsWarnedOf() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9) NOT NULL DEFAULT 'a')");
    setup();
    run();
    commitEach("INSERT INTO t (id) VALUES (1)", "UPDATE cdc.dbo_t_CT SET v = NULL");
    Result warned = run().warns("TM526", "NOT NULL", "REBUILD");
    tidemark(PrintedFix.of(warned.err(), "TM526").command("run")).succeeds();
    assertThat(copy(), is("1a"));
  }

  @Test
  void aColumnThatWasDroppedAndAddedAgainNeedsANewInstanceAndSnapshot() {
    table("(1, 'a')");
    run();
    commitEach(
        "ALTER TABLE t DROP COLUMN v",
        "ALTER TABLE t ADD v varchar(100)",
        "INSERT INTO t VALUES (2, 'b')");
    Result refused = tidemark("run").fails(1, "TM217", "dropped and added again");
    source.execute(PrintedFix.of(refused.err(), "TM217").statements());
    entities("t: {read: {capture_instance: dbo_t_2, sync: {mode: cdc}}}");
    assertStopsUntilRefreshed("dropped and added again");
    assertThat(copy(), is("1 2b"));
  }

  private void assertStopsUntilRefreshed(String why) {
    String before = copy();
    tidemark("run").fails(1, "TM218", why);
    Result again = tidemark("run").fails(1, "TM218", why);
    assertThat(copy(), is(before));
    tidemark(PrintedFix.of(again.err(), "TM218").command("run")).succeeds();
    run().quietly();
    assertMirrored();
  }

  /** The restored database commits other rows, and either uses the stored position or passes it. */
  @ParameterizedTest
  @CsvSource({"30", "35"})
  void aRestoreStopsTheRunEvenWhenTheLogHasGrownAgain(int position) {
    table("(1, 'a')");
    run();
    commit("INSERT INTO t VALUES (2, 'lost')");
    run();
    assertThat(watermark(), is(lsn(30)));
    commitEach(
        "UPDATE t SET v = 'other' WHERE id = 2",
        "DELETE FROM cdc.dbo_t_CT",
        "DELETE FROM cdc.lsn_time_mapping WHERE start_lsn >= " + lsn(30));
    commitAt(position);
    commit("INSERT INTO t VALUES (3, 'c')");
    assertStopsUntilRefreshed("as after a restore");
  }

  @Test
  void aSliceInTheMiddleOfABacklogRemembersItsOwnCommit() {
    entities("t: {read: {sync: {mode: cdc, slice_changes: 1}}}");
    table();
    run();
    commitEach(
        "INSERT INTO t VALUES (1, 'a')",
        "INSERT INTO t VALUES (2, 'b')",
        "INSERT INTO t VALUES (3, 'c')");
    run("--until-caught-up", "--max-runs", "1");
    run("--until-caught-up", "--max-runs", "1").quietly();
    assertThat(copy(), is("1a 2b"));
    source.execute(
        "UPDATE cdc.lsn_time_mapping SET tran_end_time = GETDATE() WHERE start_lsn = "
            + watermark());
    assertStopsUntilRefreshed("as after a restore");
  }

  @Test
  void aSecondaryThatIsBehindIsNotTakenForARestore() {
    startAt100();
    source.execute(
        "ALTER DATABASE CURRENT SET READ_ONLY",
        "UPDATE cdc.lsn_time_mapping SET start_lsn = "
            + lsn(90)
            + " WHERE start_lsn = "
            + lsn(100));
    tidemark("run").fails(1, "TM217", "let the replica catch up");
    source.execute(
        "UPDATE cdc.lsn_time_mapping SET start_lsn = "
            + lsn(100)
            + " WHERE start_lsn = "
            + lsn(90));
    commit("INSERT INTO t VALUES (3, 'c')");
    run().quietly();
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void changesWhileCaptureWasOffStopTheRun() {
    table("(1, 'a')");
    run();
    commitEach(
        "EXEC sys.sp_cdc_disable_table 'dbo', 't', 'dbo_t'", "INSERT INTO t VALUES (2, 'b')");
    tidemark("run").fails(1, "TM217", "is not captured");
    setup();
    assertStopsUntilRefreshed("are gone");
  }

  private void noteDdl(int position, String command) {
    commitAt(position);
    source.execute(
        "INSERT INTO cdc.ddl_history VALUES (OBJECT_ID('t'), 0, '"
            + command
            + "', "
            + lsn(position)
            + ")");
  }

  @Test
  void aPartitionSwitchStopsTheRunUnlessItOnlyRemovesRowsThatNoSinkDeletes() {
    startAt100();
    noteDdl(110, "ALTER TABLE t SWITCH PARTITION 1 TO archive");
    assertStopsUntilRefreshed("SWITCH");
    pipeline(ALL, MIRROR.replace("'delete'", "'ignore'"));
    noteDdl(120, "ALTER TABLE t SWITCH PARTITION 2 TO archive");
    run();
    noteDdl(130, "ALTER TABLE staging SWITCH TO [dbo].[t] PARTITION 3");
    tidemark("run").fails(1, "TM218", "SWITCH");
  }

  @Test
  void aTypeThatChangesValuesIsWarnedOfAndAWiderOneIsNot() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(3))", "INSERT INTO t VALUES (1, 'a')");
    setup();
    run();
    commitEach("ALTER TABLE t ALTER COLUMN v varchar(5)");
    run().quietly();
    commitEach("ALTER TABLE t ALTER COLUMN v char(5)");
    Result warned = run().warns("TM526", "'v'", "another type");
    tidemark(PrintedFix.of(warned.err(), "TM526").command("verify"));
    assertThat(copy(), is("1a    "));
  }

  @Test
  @Tag("slow")
  void theNumberOfLoginsDoesNotGrowWithTheBatchesOfChanges() {
    source.execute(
        "EXEC sys.sp_configure 'max text repl size', -1",
        "CREATE TABLE t (id int PRIMARY KEY, v nvarchar(max))");
    setup();
    run();
    commit("INSERT INTO t VALUES (1, 'a')");
    int ofOneBatch = loginsOfARun();
    commit("INSERT INTO t VALUES (2, REPLICATE(N'x', " + Batch.MAX_BYTES + ")), (3, 'c')");
    assertThat(loginsOfARun(), is(ofOneBatch));
    assertThat(rows("SELECT length(v) FROM copy ORDER BY id"), is("1 " + Batch.MAX_BYTES + " 1"));
  }

  private int loginsOfARun() {
    int before = SqlServer.shared().logins(sourceDb);
    run();
    return SqlServer.shared().logins(sourceDb) - before;
  }
}
