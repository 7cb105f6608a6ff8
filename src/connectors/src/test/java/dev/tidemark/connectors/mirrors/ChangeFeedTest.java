package dev.tidemark.connectors.mirrors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.FaultInjector;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A change log that is appended, and replayed by another engine. */
@Tag("postgres")
class ChangeFeedTest extends ShopMirrorFixture {
  private static final String REPLAY =
      """
      SELECT id, v FROM files
      WHERE _position > coalesce((SELECT max(_position) FROM files WHERE _op = 'truncate'), '')
      QUALIFY row_number() OVER (PARTITION BY id ORDER BY _position DESC) = 1 AND _op <> 'delete' ORDER BY id\
      """;

  private void feed(String sinks, String select) {
    write(
        "pipelines/t.sql",
        "INSERT INTO ["
            + sinks
            + "] SELECT "
            + select.replace("$t", "{{ source('app', 't', sync: {mode: 'cdc'}) }}"));
    tidemark("cdc", "setup").succeeds();
  }

  private void assertReplays() {
    assertThat(parquet("lake/t", REPLAY), is(source.rows("TABLE t ORDER BY id")));
  }

  @Test
  void eachChangeIsOneRowInFilesAndInTablesBesideAMerge() {
    createTables("t");
    feed(
        "{{ sink('lake', 't') }}, {{ sink('mart', 'feed') }}, {{ sink('mart', 't', strategy:"
            + " 'merge', on_delete: 'delete') }}",
        "* FROM $t");
    run();
    source.execute(
        "INSERT INTO t VALUES (2, 'b'); UPDATE t SET v = 'c' WHERE id = 2",
        "UPDATE t SET id = 3 WHERE id = 1",
        "DELETE FROM t WHERE id = 2");
    source.execute("TRUNCATE t; INSERT INTO t VALUES (4, 'd')");
    run();
    run();

    String query = "SELECT _op, coalesce(id, 0), coalesce(v, '-') FROM files ORDER BY _position";
    List<String> events =
        List.of(
            "snapshot|1|a",
            "insert|2|b",
            "update|2|c",
            "delete|1|-",
            "insert|3|a",
            "delete|2|-",
            "truncate|0|-",
            "insert|4|d");
    assertThat(parquet("lake/t", query), is(events));
    assertThat(target.rows(query.replace("files", "feed")), is(events));
    assertThat(target.value("SELECT count(DISTINCT _committed_at) FROM feed"), is("5"));
    assertCopied("t");
    tidemark("verify").succeeds().warns("it is a change feed");
  }

  @Test
  void aRowThatLeavesTheFilterIsADeleteAndANewSnapshotStartsWithATruncate() {
    createTables("t");
    feed("{{ sink('lake', 't') }}", "id, upper(v) AS v FROM $t WHERE v <> 'hidden'");
    run();
    source.execute("UPDATE t SET v = 'hidden'", "INSERT INTO t VALUES (2, 'b')");
    run();
    assertThat(parquet("lake/t", REPLAY), contains("2|B"));

    source.execute("DELETE FROM t");
    run("--full-refresh");

    assertThat(
        parquet("lake/t", "SELECT _op FROM files ORDER BY _position"),
        contains("snapshot", "delete", "insert", "truncate"));
  }

  @Test
  void aFeedOfATableWithNoKeyIsRefused() {
    source.execute("CREATE TABLE t (v text)");
    feed("{{ sink('lake', 't') }}", "* FROM $t");

    tidemark("run").fails(1, "TM210", "could name a deleted row");
  }

  @Test
  void aMirrorIntoParquetReplaysToTheSourcesRowsAfterKills() {
    createTables("t");
    write(
        "mirrors.yml", "shop: {from: app, to: lake, read: {sync: {mode: cdc, slice_changes: 3}}}");
    tidemark("cdc", "setup").succeeds();
    Random random = new Random(18);
    for (String step :
        List.of("publish", "compareAndSet", "stage", "publish", "compareAndSet", "confirm")) {
      for (int i = 0; i < 8; i++) {
        int id = random.nextInt(6);
        source.execute(
            switch (random.nextInt(12)) {
              case 0 -> "TRUNCATE t";
              case 1, 2, 3 -> "DELETE FROM t WHERE id = " + id;
              default ->
                  "INSERT INTO t VALUES ("
                      + id
                      + ", 'v') ON CONFLICT (id) DO UPDATE SET v = t.v || '"
                      + i
                      + "'";
            });
      }
      tidemark(
          random.nextBoolean()
              ? new FaultInjector().killedAfter(step, 1)
              : new FaultInjector().killedBefore(step, 1),
          "run");
    }
    run();

    assertReplays();
    assertThat(
        parquet(
            "lake/t",
            "SELECT _position FROM files WHERE _op <> 'snapshot' GROUP BY 1 HAVING count(*) > 1"),
        is(empty()));
  }

  @Test
  void aFeedThatTookItsSnapshotLaterThanAnotherSinkStillReplaysInOrder() {
    createTables("t");
    feed(
        "{{ sink('lake', 't') }}, {{ sink('mart', 't', strategy: 'merge', on_delete: 'delete') }}",
        "* FROM $t");
    tidemark(new FaultInjector().before("publish lake", 1, FaultInjector::refuse), "run")
        .fails(1, "TM211");
    target.execute("CREATE TABLE moves_the_log ()");
    run("--max-runs", "1");
    source.execute("UPDATE t SET v = 'newer'");
    run();

    assertReplays();
  }
}
