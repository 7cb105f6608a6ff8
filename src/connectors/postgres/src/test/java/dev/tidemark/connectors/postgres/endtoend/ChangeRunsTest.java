package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.FaultInjector;
import org.junit.jupiter.api.Test;

/** How runs treat a change log, whichever database it is from. */
class ChangeRunsTest extends PostgresLogFixture {
  private static final String SLOTS =
      " FROM pg_replication_slots WHERE database = current_database()";
  private static final String BOTH =
      "t: {read: {sync: {mode: cdc}}}, u: {read: {sync: {mode: cdc}}}";

  private String confirmed() {
    return source.value("SELECT confirmed_flush_lsn" + SLOTS);
  }

  private void twoTables() {
    entities(BOTH);
    write(
        "pipelines/u.sql",
        "INSERT INTO " + MIRROR.replace("copy", "u") + ALL.replace("'t'", "'u'"));
    source.execute("CREATE TABLE u (id int PRIMARY KEY)");
    table("(1, 'a')");
    run();
  }

  @Test
  void entitiesShareOneSlotAndOnePass() {
    twoTables();
    commit("INSERT INTO u VALUES (5)", "DELETE FROM t");
    tidemark(new FaultInjector().before("read log", 2, FaultInjector::refuse), "run").succeeds();
    assertThat(copy() + rows("TABLE u"), is("5"));
    assertThat(source.value("SELECT count(*)" + SLOTS), is("1"));
    assertThat(confirmed(), is(watermark()));
  }

  @Test
  void anEntityThatFailsOrIsLeftOutHoldsTheSlotAndStopsNoOther() {
    twoTables();
    String before = watermark();
    commit("INSERT INTO u VALUES (5)", "INSERT INTO t VALUES (2, 'b')");
    crash(new FaultInjector().before("publish dst.copy", 1, FaultInjector::refuse));
    assertThat(rows("TABLE u"), is("5"));
    commit("INSERT INTO u VALUES (6)");
    run("u");
    assertThat(confirmed(), is(before));
    run();
    assertMirrored();
    assertThat(rows("SELECT id FROM u ORDER BY 1"), is("5 6"));
  }

  @Test
  void theServerIsNotToldWhileAnotherEntityTakesItsSnapshot() {
    twoTables();
    tidemark("reset", "src.u", "--yes").succeeds();
    tidemark(
            new FaultInjector()
                .after(
                    "checkpointBeforeSnapshot log",
                    1,
                    () -> {
                      commit("INSERT INTO t VALUES (2, 'b')");
                      run("t");
                    })
                .before("publish dst.u", 1, () -> commit("INSERT INTO u VALUES (5)")),
            "run",
            "u")
        .succeeds();
    run();
    assertThat(copy() + rows("TABLE u"), is("1a 2b5"));
  }

  @Test
  void aBacklogIsCutBetweenTransactionsAndEachSliceIsKept() {
    entities("t: {read: {sync: {mode: cdc, slice_changes: 2}}}");
    table();
    run();
    commitEach(
        "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a')",
        "INSERT INTO t VALUES (4, 'a')",
        "DELETE FROM t WHERE id < 3",
        "UPDATE t SET v = 'b'",
        "INSERT INTO t VALUES (5, 'c')");
    run("--max-runs", "1").prints("stopped by --max-runs");
    assertThat(copy(), is("1a 2a 3a"));
    assertThat(confirmed(), is(watermark()));
    String told = confirmed();
    crash(new FaultInjector().killedAfter("publish dst.copy", 1));
    assertThat(copy(), is("3a 4a"));
    assertThat(confirmed(), is(told));
    run("--parallel-slices", "2");
    assertThat(copy(), is("3b 4b 5c"));
    runIdle();
  }

  @Test
  void aSinkThatFellBehindCatchesUpAndTheOtherGetsNothingTwice() {
    pipeline(ALL, HISTORY, MIRROR);
    table("(1, 'a')");
    crash(new FaultInjector().before("publish dst.copy", 1, FaultInjector::refuse));
    commit("UPDATE t SET v = 'b'");
    run();
    assertThat(history() + copy(), is("1a 1b*1b"));
    commitEach("UPDATE t SET v = 'c'", "UPDATE t SET v = 'a'");
    crash(new FaultInjector().before("publish dst.copy", 1, FaultInjector::refuse));
    commit("INSERT INTO t VALUES (2, 'd')");
    run();
    assertThat(history(), is("1a 1b 1c 1a* 2d*"));
    assertMirrored();
  }

  @Test
  void aRowThatStopsMatchingItsWhereIsDeleted() {
    pipeline(
        "SELECT 'eu-' || id AS id, upper(v) AS v FROM {{ source('src', 't') }} WHERE v <> 'x'",
        MIRROR.replace("on_delete", "keys: ['id'], on_delete"));
    table("(1, 'a')", "(2, 'x')", "(3, 'c')");
    run();
    commit(
        "UPDATE t SET v = CASE id WHEN 1 THEN 'x' ELSE 'b' END WHERE id < 3",
        "DELETE FROM t WHERE id = 3");
    run().prints("1 inserted, 0 updated, 2 deleted");
    assertThat(copy(), is("eu-2B"));
  }

  @Test
  void ignoredDeletesAllowAnySqlWhichSeesTheLastOfEachRow() {
    String join =
        "SELECT id, v || n AS v FROM {{ source('src', 't') }}, {{ source('src', 'one') }}";
    pipeline(join, MIRROR);
    tidemark("validate").fails(2, "TM112", "not row-wise", "ignore");
    pipeline(join, MIRROR.replace("'delete'", "'ignore', keys: ['id']"));
    source.execute("CREATE TABLE one AS SELECT 1 AS n");
    table("(1, 'a')", "(2, 'a')");
    run();
    commitEach(
        "UPDATE t SET v = 'z' WHERE id = 1",
        "UPDATE t SET v = 'b' WHERE id = 1",
        "DELETE FROM t",
        "TRUNCATE t");
    run().quietly();
    assertThat(copy(), is("1b1 2a1"));
  }

  @Test
  void keysThatADeleteCouldMissAreRefusedBeforeAnySlotIsMade() {
    pipeline(ALL, MIRROR.replace("on_delete", "keys: ['v'], on_delete"));
    table("(1, 'a')");
    tidemark("run").fails(1, "TM210", "knows a deleted row by (id)");
    source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey, REPLICA IDENTITY FULL");
    tidemark("run").fails(1, "key");
    assertThat(confirmed(), is(""));
  }

  @Test
  void aChangeThatASinkRefusesIsPassedByAFullRefreshWhichAlsoRemovesRows() {
    table("(1, 'a')", "(2, 'a')");
    run();
    target.execute("ALTER TABLE copy ADD CHECK (v <> 'x')");
    commitEach("UPDATE t SET v = 'x' WHERE id = 1", "DELETE FROM t WHERE id = 2");
    tidemark("run").fails(1, "TM211", "--full-refresh");
    commit("UPDATE t SET v = 'b'");
    run("--full-refresh").prints("1 updated, 1 deleted");
    assertThat(copy(), is("1b"));
    assertThat(confirmed(), is(watermark()));
  }

  @Test
  void setupStatusAndDropLookAfterTheSlot() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    tidemark("run").fails(1, "TM217", "CREATE PUBLICATION", "cdc setup");
    tidemark("cdc", "status").fails(1, "TM217").prints("not ready");
    tidemark("cdc", "setup").succeeds().prints("Ran: CREATE PUBLICATION", "Ready");
    tidemark("plan").succeeds().prints("a snapshot", "on_delete: delete");
    tidemark("cdc", "status").succeeds().prints("no snapshot yet");
    assertThat(confirmed(), is(""));
    run();
    tidemark("cdc", "status", "--json")
        .succeeds()
        .prints("\"health\":\"ok\"", "\"position\":\"" + watermark());
    tidemark("state", "set", "src.t", "--value", "0/1", "--yes").fails(2, "--full-refresh");
    tidemark("run", "--from", "1", "--to", "2").fails(2, "one cursor");
    tidemark("cdc", "drop", "src.t").fails(2, "--yes");
    tidemark("cdc", "drop", "src.t", "--yes").succeeds().prints("Dropped the slot");
    assertThat(confirmed() + watermark(), is("none"));
  }

  @Test
  void aSlotThatSomeoneElseMadeIsNeverDropped() {
    table();
    run();
    String slot = source.value("SELECT slot_name" + SLOTS);
    sourceDb.dropSlots();
    source.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    run("--full-refresh");
    commit("INSERT INTO t VALUES (1, 'a')");
    run();
    tidemark("cdc", "drop", "src.t", "--yes").succeeds().warns("TM527", "pg_drop_replication_slot");
    assertThat(source.value("SELECT slot_name" + SLOTS), is(slot));
    assertThat(copy(), is("1a"));
  }

  @Test
  void autoTakesTheBestModeAndKeepsItUntilAReset() {
    entities("t: {read: {sync: {mode: auto, cursor: id}}}");
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a'), (2, 'a')");
    run().prints("'mode: auto' reads it in full");
    pipeline(ALL, MIRROR.replace("'delete'", "'ignore'"));
    run().prints("in full");
    tidemark("reset", "--all", "--yes").succeeds();
    run().prints("by the cursor 'id'");
    source.execute("CREATE PUBLICATION tidemark_src FOR TABLE t");
    run().prints("by the cursor 'id'");
    tidemark("reset", "--all", "--yes").succeeds();
    pipeline(ALL, MIRROR);
    run().prints("from its change log");
    commit("DELETE FROM t WHERE id = 1");
    assertThat(
        run("--log-format", "json").events("node_completed").get(0).path("mode").asText(),
        is("cdc"));
    assertThat(copy(), is("2a"));
  }
}
