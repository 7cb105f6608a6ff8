package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.FaultInjector;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlRoutesTest extends SqliteMirrorFixture {
  private static final String HOURLY = "datetime('2024-01-01', i || ' hours')";

  @Test
  void aggregatesAndWindowsSeeTheWholeSliceHoweverItWasSplit() {
    read("partitions: 4");
    fill(1000, HOURLY);
    write(
        PIPELINE,
        """
        INSERT INTO {{ sink('dst', 'sums', strategy: 'replace') }}
        WITH ranked AS (SELECT id, row_number() OVER (ORDER BY ts DESC) AS n FROM {{ source('src', 't') }})
        SELECT id % 2 AS odd, count(*) AS rows, sum(id) AS total, min(n) AS first FROM ranked GROUP BY ALL;
        """);
    tidemark("plan").succeeds().prints("full read in 4 splits", "on a single worker");

    run();

    assertThat(
        target.rows("SELECT * FROM sums ORDER BY odd"),
        contains("0|500|250500|1", "1|500|250000|2"));
    assertNoLeftovers();
  }

  @Test
  void rowWiseSqlRunsOnEachSplitThroughRefsAndVariables() {
    read("partitions: 3, sync: {mode: incremental, cursor: ts}");
    fill(60_000, "datetime('2020-01-01', i || ' seconds')");
    write("project.yml", "vars: {factor: 2, tag: x}");
    write(
        "pipelines/deep/base.sql",
        "SELECT id, v FROM {{ source('src', 't') }} WHERE id % 20000 = 0");
    write(
        PIPELINE,
        SINKS
            + "SELECT id * {{ var('factor') }} AS id, v || '{{ var('tag') }}' || length('{{"
            + " env('TIDEMARK_TEST_PASSWORD') }}') AS v FROM {{ ref('base') }}");
    tidemark("plan").prints("in 3 splits", "row-wise SQL on each split");

    run("--vars", "{\"factor\": 3}");

    assertBothHold("60000ax11 120000ax11 180000ax11");
  }

  @Test
  void aJoinAcrossConnectionsTakesOnlyNewRowsAndThenNothing() {
    write("lake/names.csv", "id,name\n1,one\n2,two\n3,three\n");
    write(
        PIPELINE,
        SINKS
            + "SELECT n.id, coalesce(t.v, '-') || n.name AS v FROM {{ source('src', 't') }} t JOIN"
            + " {{ source('lake', 'names') }} n USING (id)");
    insert(1, "2024-01-01");
    run();
    insert(2, "2024-01-02");
    run();
    runIdle();

    assertBothHold("1aone 2atwo");
  }

  @Test
  void anAggregateOfAnIncrementWarnsAndLandsNothingWhenNothingIsNew() {
    write(
        "pipelines/count.sql",
        "INSERT INTO {{ sink('dst', 'counts', duplicates: 'accept') }} SELECT count(*) AS n FROM {{"
            + " source('src', 't') }}");
    write(
        "pipelines/latest.sql",
        "INSERT INTO {{ sink('dst', 'latest', strategy: 'merge', keys: ['v']) }} SELECT v, max(id)"
            + " AS id FROM {{ source('src', 't') }} GROUP BY v");
    fill(3, HOURLY);

    run("count").warns("TM500", "only the rows of each slice");
    runIdle();

    assertThat(target.rows("SELECT * FROM counts"), contains("3"));
    assertThat(target.rows("SELECT * FROM latest"), contains("a|3"));
    assertMirrored();
  }

  @Test
  void joinedIncrementsCommitTogether() {
    source.execute("CREATE TABLE u (id int PRIMARY KEY, w text)", "INSERT INTO u VALUES (1, 'x')");
    insert(1, "2024-01-01");
    write(
        PIPELINE,
        SINKS
            + """
            SELECT id, v FROM {{ source('src', 't') }}
            UNION ALL SELECT id + 100, w FROM {{ source('src', 'u') }} WHERE id > {{ watermark('src', 'u') }}
            """);
    run().warns("TM500");
    source.execute("INSERT INTO u VALUES (2, 'y')");
    crash(new FaultInjector().killedAfter("publish dst", 1));

    run().warns("TM505");

    assertBothHold("1a 101x 102y");
    tidemark("state", "show")
        .prints("src.t  ts      timestamp  2024-01-01", "src.u  id      integer    2");
  }

  @Test
  void aFullOutputBesideABackfillIsWrittenOnceInARun() {
    sync("max_window: 1h");
    write("lake/names.csv", "id,name\n1,one\n2,two\n3,three\n");
    write(
        PIPELINE,
        SINKS
            + "SELECT id, name AS v FROM {{ source('src', 't') }} JOIN {{ source('lake', 'names')"
            + " }} USING (id)");
    write(
        "pipelines/names.sql",
        "INSERT INTO {{ sink('dst', 'names') }} SELECT name FROM {{ source('lake', 'names') }}");
    fill(3, HOURLY);

    run("--until-caught-up", "--parallel-slices", "2").prints("caught up after 3 slices");

    assertBothHold("1one 2two 3three");
    assertThat(target.value("SELECT count(*) FROM names"), is("3"));
  }

  @Test
  void aFlowRunsAfterTheOneThatWritesWhatItReads() {
    write(
        "pipelines/a.sql",
        "INSERT INTO {{ sink('dst', 'total', strategy: 'replace') }} SELECT count(*) AS n, '{{"
            + " run_id }}' <> '' AS named FROM {{ source('dst', 'copy') }}");
    write(
        "pipelines/constant.sql",
        "INSERT INTO {{ sink('dst', 'constant', strategy: 'replace') }} SELECT 42 AS answer");
    fill(2, HOURLY);

    run();

    assertThat(target.rows("SELECT * FROM total, constant"), contains("2|1|42"));
  }

  @Test
  void sqlThatFailsFarIntoItsResultPublishesNothing() {
    fill(300_000, "datetime('2020-01-01', i || ' seconds')");
    source.execute("UPDATE t SET v = CASE WHEN id = 299000 THEN 'x' ELSE '1' END");
    for (String rest : List.of("", " WHERE now() > DATE '2000-01-01'")) {
      write(
          PIPELINE, SINKS + "SELECT id, CAST(v AS int) AS v FROM {{ source('src', 't') }}" + rest);

      tidemark("run").fails(1, "TM207", "'x'", PIPELINE);

      assertBothHold("");
      assertNoLeftovers();
    }
  }
}
