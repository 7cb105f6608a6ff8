package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class SqlServerChangesTest extends ChangeLogSuite {
  private SqlServerDb sourceDb;

  @Override
  Sql newSource() {
    sourceDb = SqlServer.shared().newDatabase();
    assumeTrue(!sourceDb.live(), "these tests edit the change tables");
    return sourceDb.sql();
  }

  @Override
  String sourceSettings() {
    return sourceDb.settings();
  }

  @Override
  boolean truncates() {
    return false;
  }

  @Override
  void addColumn() {
    super.addColumn();
    tidemark("run").fails(1, "TM217", "'n'", "is not captured", "dbo_t_2");
    source.execute("EXEC sys.sp_cdc_enable_table 'dbo', 't', NULL, 'dbo_t_2'");
    entities("t: {read: {capture_instance: dbo_t_2, sync: {mode: cdc}}}");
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
    source.execute("UPDATE cdc.change_tables SET start_lsn = " + lsn(102));
    tidemark("run").fails(1, "TM218", "are gone", "--full-refresh");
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
  }

  @Test
  void typesComeFromTheChangeTableAsTheyDoFromASnapshot() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a nvarchar(max), b datetime2(7), c money, d"
            + " uniqueidentifier, e datetimeoffset(3), rv rowversion)");
    assertLogEqualsSnapshot(
        "INSERT INTO t (id, a, b, c, d, e) VALUES (1, N'é😀', '2024-03-31T02:30:00.1234567', 1.5,"
            + " NEWID(), '2024-01-01T10:00:00+05:00')",
        "INSERT INTO t (id) VALUES (2)",
        "UPDATE t SET c = 2");
  }

  @Test
  void aCaptureJobThatHasStoppedIsReported() {
    table("(1, 'a')");
    run();
    source.execute("UPDATE cdc.lsn_time_mapping SET tran_end_time = '2024-01-01'");
    run().warns("TM526", "capture job");
    source.execute("DELETE FROM cdc.lsn_time_mapping");
    tidemark("run").fails(1, "TM217", "SQL Server Agent");
  }
}
