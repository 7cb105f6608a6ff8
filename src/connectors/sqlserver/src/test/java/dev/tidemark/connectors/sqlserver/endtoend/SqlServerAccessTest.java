package dev.tidemark.connectors.sqlserver.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a SQL Server hides from a user, and how a read is isolated from writers. */
class SqlServerAccessTest extends SqlServerFixture {
  private static final String EVERY_ROW = "1|a|10 2|b|20 3|c|30";
  private static final String ISOLATION =
      "(SELECT transaction_isolation_level FROM sys.dm_exec_sessions WHERE session_id = @@SPID)";

  private void filterBy(String condition) {
    erp.execute(
        "CREATE FUNCTION dbo.allowed (@id int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1"
            + " AS ok WHERE "
            + condition,
        "CREATE SECURITY POLICY own_rows ADD FILTER PREDICATE dbo.allowed(id) ON dbo.t");
  }

  private void mask(String column) {
    erp.execute(
        "ALTER TABLE t ALTER COLUMN " + column + " ADD MASKED WITH (FUNCTION = 'default()')");
  }

  @ParameterizedTest
  @CsvSource({"1 = 0", "@id < 3"})
  void aPolicyThatTheUserMayNotSeeStopsTheRunBeforeItDeletes(String condition) {
    run().quietly();
    filterBy(condition);
    tidemark("run").fails(1, "TM222", "security policy");
    tidemark("verify").warns("security policy");
    assertThat(copy(), is(EVERY_ROW));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"partitions: 1", "query: SELECT * FROM dbo.t", "procedure: p"})
  void aPolicyIsNamedUntilItIsAccepted(String options) {
    filterBy("@id < 3");
    erp.execute("GRANT VIEW DEFINITION TO loader", "CREATE PROCEDURE p AS SELECT * FROM t");
    read(options);
    Result warned = run().warns("TM531", "'own_rows'");
    read(options + ", " + PrintedFix.of(warned.err(), "TM531").setting("row_security"));
    run().quietly();
    assertThat(copy(), is("1|a|10 2|b|20"));
  }

  @Test
  void maskedValuesAreWarnedOfUntilTheUserMayUnmaskThem() {
    mask("v");
    Result warned = run().warns("TM535", "'v'");
    assertThat(copy(), is("1|xxxx|10 2|xxxx|20 3|xxxx|30"));
    follow(warned, "TM535", erp);
    tidemark(PrintedFix.of(warned.err(), "TM535").command("run")).succeeds().quietly();
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aMaskedPrimaryKeyIsRefused() {
    mask("id");
    follow(tidemark("run").fails(1, "TM210", "'id'", "masked"), "TM210", erp);
    run().quietly();
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aMaskedCursorOrMergeKeyIsRefused() {
    mask("n");
    sink("strategy: 'merge', keys: ['n']");
    tidemark("run").fails(1, "TM210", "'n'", "masked");
    sink("strategy: 'merge'");
    read("sync: {mode: incremental, cursor: n}");
    follow(tidemark("run").fails(1, "TM203", "'n'", "masked"), "TM203", erp);
    run();
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aMaskThatIsAddedLaterStopsTheRunUntilItIsAccepted() {
    run();
    mask("v");
    Result stopped = tidemark("run").fails(1, "TM222", "'v'");
    assertThat(copy(), is(EVERY_ROW));
    read(PrintedFix.of(stopped.err(), "TM222").setting("masked_values"));
    run().quietly();
    assertThat(copy(), is("1|xxxx|10 2|xxxx|20 3|xxxx|30"));
  }

  @Test
  void aUserWhoMayReadOnlySomeColumnsListsThem() {
    erp.execute("DENY SELECT ON t (n) TO loader");
    tidemark("run").fails(1, "'n'", "under 'columns'");
    read("columns: {id: int, v: varchar}");
    run().quietly();
    assertThat(copy(), is("1|a 2|b 3|c"));
  }

  @Test
  void aHiddenColumnIsReadWhenItIsNamed() {
    erp.execute("ALTER TABLE t ALTER COLUMN n ADD HIDDEN");
    read("columns: {id: int, v: varchar, n: int}");
    run().quietly();
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aHiddenColumnCanBeTheCursor() {
    erp.execute("ALTER TABLE t ALTER COLUMN n ADD HIDDEN");
    read("sync: {mode: incremental, cursor: n}");
    sink("strategy: 'merge'");
    run();
    assertThat(copy() + " at " + watermark(), is(EVERY_ROW + " at 30"));
  }

  @Test
  void aLockingFullReadWarnsUntilItCanBeReadUnderSnapshot() {
    erp.execute("ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT OFF");
    read("query: 'SELECT id, " + ISOLATION + " AS isolation FROM t WHERE id = 1'");
    Result warned = run().warns("TM536");
    assertThat(copy(), is("1|2"));
    follow(warned, "TM536", erp);
    run().quietly();
    assertThat(copy(), is("1|5"));
  }

  @Test
  void whatCannotBeReadUnderSnapshotIsReadWithLocksAndAWarning() {
    erp.execute(
        "ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT OFF",
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "CREATE PROCEDURE p AS IF "
            + ISOLATION
            + " = 5 THROW 3952, 'not allowed', 1; SELECT * FROM t");
    read("procedure: p");
    run().warns("TM536");
    assertThat(copy(), is(EVERY_ROW));
  }
}
