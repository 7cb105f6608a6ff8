package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An incremental load says so when its old rows were made by another query. */
class ChangedQueryTest extends PostgresLogFixture {
  private static final String MERGE = "{{ sink('dst', 'copy', strategy: 'merge') }}";
  private static final String FROM = " FROM {{ source('src', 't') }}";
  private static final String UPPER = "SELECT * REPLACE (upper(v) AS v)" + FROM;

  @BeforeEach
  void readByCursor() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    entities("t: {read: {sync: {mode: incremental, cursor: id}}}");
    pipeline(ALL, MERGE);
  }

  @Test
  void aChangedColumnIsNamedAndTheFixReloadsIt() {
    run();
    pipeline(UPPER, MERGE);
    source.execute("INSERT INTO t VALUES (3, 'c')");
    tidemark("plan").succeeds().warns("TM532");
    tidemark(new FaultInjector().before("publish", 1, FaultInjector::refuse), "run").fails(1);

    Result changed = run().warns("TM532", "keep their old values in 'v'");
    assertThat(copy(), is("1a 2b 3C"));

    tidemark(PrintedFix.of(changed.err(), "TM532").command("run")).succeeds().quietly();
    assertThat(copy(), is("1A 2B 3C"));
    runIdle().quietly();
  }

  @Test
  void theFixForAnAppendLeavesEachRowOnce() {
    pipeline(
        ALL + " WHERE id > 1",
        "{{ sink('dst', 'copy', strategy: 'append', duplicates: 'accept') }}");
    run();
    edit(PIPELINE, "id > 1", "id > 0");

    PrintedFix fix = PrintedFix.of(runIdle().warns("left out").err(), "TM532");
    edit(PIPELINE, "strategy", fix.setting("truncate") + ", strategy");
    tidemark(fix.command("run")).succeeds().quietly();

    assertThat(copy(), is("1a 2b"));
  }

  @Test
  void layoutCommentsAndTheRunsOwnValuesAreNoChange() {
    String run = ", '{{ run_id() }}' AS run, '{{ run_started_at() }}' AS started";
    pipeline("SELECT id, upper(v) AS v" + run + FROM + " WHERE id < 9", MERGE);
    run();
    pipeline(
        "-- In capitals.\nselect\n  UPPER( o.V ) as v, /* key */ o.id"
            + run
            + FROM
            + " o\nwhere (o.id<9);",
        MERGE);
    runIdle().quietly();
  }

  @Test
  void aNewColumnAndAFullReadAreNoChange() {
    pipeline(ALL, MERGE.replace("strategy", "schema_policy: 'additive', strategy"));
    run();
    edit(PIPELINE, "SELECT *", "SELECT id, v, id * 2 AS twice");
    assertThat(runIdle().err(), not(containsString("TM532")));

    entities("t: {read: {}}");
    run();
    edit(PIPELINE, "id * 2", "id * 3");
    run().quietly();
    assertThat(rows("SELECT twice FROM copy ORDER BY id"), is("3 6"));
  }

  @Test
  void theSourcesQueryAndARefCountToo() {
    entities("t: {read: {query: 'SELECT id, v FROM t', sync: {mode: incremental, cursor: id}}}");
    write("pipelines/base.sql", ALL);
    pipeline("FROM {{ ref('base') }}", MERGE.replace("strategy", "keys: ['id'], strategy"));
    run();
    edit("connections.yml", "SELECT id, v FROM t", "select id,v /* all */ from t;");
    runIdle().quietly();

    edit("connections.yml", "id,v", "id, md5(v) AS v");
    run().warns("TM532");
    write("pipelines/base.sql", UPPER);
    runIdle().warns("TM532");
    runIdle().quietly();
  }

  @Test
  void aChangeLogWarnsTooButNotOfAQueryThatWasNeverRecorded() {
    entities("t: {read: {sync: {mode: cdc}}}");
    pipeline(ALL, MIRROR);
    setup();
    run();
    // Earlier versions did not record the query.
    Sql.sqlite(folder.resolve(".tidemark/state.db"))
        .execute("DELETE FROM tidemark_notes WHERE key LIKE '.loaded.%'");
    runIdle().quietly();
    pipeline(UPPER, MIRROR);

    tidemark(PrintedFix.of(runIdle().err(), "TM532").command("run")).succeeds();

    assertThat(copy(), is("1A 2B"));
  }
}
