package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows that a policy hides from the loading role are never deleted or skipped unnoticed. */
@Tag("postgres")
class RowSecurityTest extends PostgresLogFixture {
  private static final String MERGE = "{{ sink('dst', 'copy', strategy: 'merge', keys: ['id']) }}";
  private static final String ENABLE = "ALTER TABLE t ENABLE ROW LEVEL SECURITY";
  private static final String ODD = "CREATE POLICY odd_rows ON t USING (id % 2 = 1)";
  private static final String CURSOR = "sync: {mode: incremental, cursor: id}";

  private final String role = "reader_" + Long.toHexString(System.nanoTime());

  @BeforeEach
  void createRoleAndTable() {
    source.execute(
        "CREATE ROLE " + role + " LOGIN REPLICATION PASSWORD '" + PostgresServer.PASSWORD + "'",
        "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + role,
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    read("t", "", MIRROR.replace("strategy", "keys: ['id'], strategy"));
  }

  private void read(String entity, String options, String sink) {
    entities(entity + ": {read: {" + options + "}}");
    write(
        "connections.yml",
        Folders.read(folder.resolve("connections.yml"))
            .replaceFirst("user: postgres", "user: " + role));
    pipeline(ALL.replace("'t'", "'" + entity + "'"), sink);
  }

  private void mirror(String entity, String options) {
    read(entity, options, MIRROR.replace("strategy", "keys: ['id'], strategy"));
  }

  private PrintedFix stops(String... texts) {
    return PrintedFix.of(tidemark("run").fails(1, texts).err(), "TM222");
  }

  private void accept(PrintedFix fix) {
    edit("connections.yml", "read: {", "read: {" + fix.setting("row_security") + ", ");
  }

  @Test
  void aTableWithNoPolicyNeverEmptiesTheTarget() {
    run().quietly();
    source.execute(ENABLE);

    PrintedFix fix = stops("every row of src.t is hidden", "no policy");
    tidemark("verify").fails(1, "TM222");
    tidemark("verify", "--repair").fails(1, "TM222");
    mirror("t", "row_security: filtered");
    tidemark("run", "--full-refresh").fails(1, "TM222");
    assertThat(copy(), is("1a 2b 3c"));

    source.execute(fix.statements());
    source.execute("DELETE FROM t WHERE id = 1");
    run().quietly();
    assertThat(copy(), is("2b 3c"));
  }

  @Test
  void aFilterThatBeginsAfterALoadStopsUntilItIsAccepted() {
    run();
    source.execute(ENABLE, ODD);

    PrintedFix fix = stops("the policy 'odd_rows' of t");
    tidemark("run", "--full-refresh").fails(1, "TM222");
    tidemark("reset", "src.t", "--yes").succeeds();
    stops("odd_rows");
    tidemark("verify", "--repair").fails(1, "TM222", "odd_rows");
    assertThat(copy(), is("1a 2b 3c"));

    accept(fix);
    run().quietly();
    assertThat(copy(), is("1a 3c"));
    source.execute("ALTER POLICY odd_rows ON t USING (id = 1)");
    run().warns("TM531", "has changed");
    tidemark("verify").succeeds().quietly();
    assertThat(copy(), is("1a"));
  }

  @Test
  void aFilterFromTheStartWarnsAndAChangeOfItStops() {
    source.execute(ENABLE, ODD);
    read("t", CURSOR, MERGE);
    run().warns("TM531", "'odd_rows'");
    source.execute("ALTER POLICY odd_rows ON t RENAME TO odd", "VACUUM FULL t");
    PrintedFix fix = PrintedFix.of(run().err(), "TM531");
    tidemark("verify").succeeds().warns("TM531", "'odd'");

    source.execute(
        "CREATE POLICY not_five ON t AS RESTRICTIVE USING (id <> 5)",
        "INSERT INTO t VALUES (5, 'e'), (7, 'g')");
    stops("'not_five'");
    assertThat(watermark(), is("3"));

    source.execute(fix.statements());
    run().warns("TM531", "may still be missing");
    tidemark(fix.command("run")).succeeds().quietly();
    assertThat(copy(), is("1a 2b 3c 5e 7g"));
  }

  @Test
  void aPolicyThatMatchesNoRowStopsEvenAnAcceptedRead() {
    source.execute(
        ENABLE,
        "CREATE POLICY tenant ON t USING (v = current_setting('app.v', true))",
        "ALTER ROLE " + role + " SET app.v = 'a'");
    mirror("t", "row_security: filtered");
    run().quietly();
    source.execute("UPDATE t SET v = 'x' WHERE id = 1");

    PrintedFix fix = stops("every row", "'tenant'");
    assertThat(copy(), is("1a"));

    tidemark(fix.command("run")).succeeds();
    run().quietly();
    assertThat(copy(), is(""));
  }

  @Test
  void anotherValueOfASettingThatAPolicyReadsIsAChange() {
    source.execute(
        ENABLE,
        "CREATE POLICY tenant ON t USING (v = current_setting('app.v'))",
        "ALTER ROLE " + role + " SET app.v = 'a'");
    run().warns("TM531");
    source.execute("ALTER ROLE " + role + " SET app.v = 'b'");
    // A new process would have new connections, which get the role's new setting.
    source.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '"
            + role
            + "'");

    stops("'tenant'");

    assertThat(copy(), is("1a"));
  }

  @Test
  void policiesThatHideNothingFromTheRoleAreQuiet() {
    run();
    source.execute(
        ENABLE, ODD, "CREATE POLICY everything ON t FOR SELECT TO " + role + " USING (true)");
    run().quietly();
    source.execute("DROP POLICY everything ON t", "ALTER TABLE t OWNER TO " + role);
    run().quietly();

    source.execute("ALTER TABLE t FORCE ROW LEVEL SECURITY");
    stops("odd_rows");
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void aViewIsFilteredAsItsOwnerIs() {
    source.execute("CREATE VIEW inner_view AS TABLE t", "CREATE VIEW v AS TABLE inner_view");
    mirror("v", "");
    run();
    source.execute(ENABLE, ODD);
    run().quietly();

    String owner = "owner_of_" + role;
    source.execute(
        "CREATE ROLE " + owner,
        "GRANT SELECT ON t TO " + owner,
        "ALTER VIEW inner_view OWNER TO " + owner);
    stops("odd_rows", "in place of the view");
    if (Integer.parseInt(source.value("SHOW server_version_num")) >= 150_000) {
      source.execute(
          "ALTER VIEW inner_view OWNER TO postgres",
          "ALTER VIEW inner_view SET (security_invoker)");
      stops("odd_rows", "ALTER ROLE " + role);
    }
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void aQueryIsFilteredByEachTableThatItReads() {
    source.execute("CREATE TABLE wanted AS SELECT id FROM t");
    mirror("t", "query: 'SELECT * FROM t WHERE id IN (SELECT id FROM wanted)'");
    run().quietly();
    source.execute("ALTER TABLE wanted ENABLE ROW LEVEL SECURITY");
    stops("every row", "wanted");
    source.execute("CREATE POLICY few ON wanted USING (id < 3)");
    stops("the policy 'few' of wanted");
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void aTableThatOnlyAFunctionReadsIsNoticed() {
    source.execute(
        "CREATE FUNCTION all_rows() RETURNS SETOF t LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE"
            + " t; END'");
    mirror("t", "query: 'SELECT * FROM all_rows()'");
    run().quietly();
    source.execute(ENABLE, ODD);

    PrintedFix fix = stops("a policy would hide rows");
    assertThat(copy(), is("1a 2b 3c"));

    accept(fix);
    run().quietly();
    assertThat(copy(), is("1a 3c"));
  }

  @Test
  void onlyTheParentsPoliciesFilterItsPartitions() {
    source.execute(
        "CREATE TABLE p (id int, v text) PARTITION BY RANGE (id)",
        "ALTER TABLE p ATTACH PARTITION t DEFAULT",
        ENABLE,
        ODD);
    mirror("p", "query: 'SELECT * FROM p'");
    run().quietly();
    mirror("p", "");
    run().quietly();

    source.execute(
        "ALTER TABLE p ENABLE ROW LEVEL SECURITY", "CREATE POLICY low ON p USING (id < 2)");
    stops("the policy 'low' of p");
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void aFilterThatBeginsDuringARunStopsIt() {
    run();
    FaultInjector meanwhile =
        new FaultInjector().before("read src.t", 1, () -> source.execute(ENABLE, ODD));

    tidemark(meanwhile, "run").fails(1, "TM222", "while it was being read");

    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void theLogIsNotFilteredButANewSnapshotWouldBe() {
    source.execute("CREATE PUBLICATION tidemark_src FOR TABLE t");
    mirror("t", "sync: {mode: cdc}");
    run();
    source.execute(ENABLE, ODD, "INSERT INTO t VALUES (4, 'd')");
    run().quietly();

    tidemark("run", "--full-refresh").fails(1, "TM222", "odd_rows");
    tidemark("verify", "--repair").fails(1, "TM222", "odd_rows");

    assertThat(copy(), is("1a 2b 3c 4d"));
  }

  @Test
  void aLoadThatLeftNoNoteCountsAsUnfiltered() {
    source.execute(ENABLE, ODD);
    read("t", CURSOR, MERGE);
    run();
    // Earlier versions left no such notes.
    Sql.sqlite(folder.resolve(".tidemark/state.db")).execute("DELETE FROM tidemark_notes");
    source.execute("INSERT INTO t VALUES (5, 'e')");

    accept(stops("odd_rows"));

    run().quietly().prints("1 read");
    assertThat(copy(), is("1a 3c 5e"));
  }
}
