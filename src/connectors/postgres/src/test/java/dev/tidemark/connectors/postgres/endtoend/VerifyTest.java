package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest extends PostgresMirrorFixture {
  private static final String MERGE = "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} ";

  @AfterEach
  void dropSlots() {
    sourceDb.dropSlots();
  }

  private void load(String pipeline) {
    write(PIPELINE, pipeline);
    fill(6, "TIMESTAMP '2024-01-01' + i * INTERVAL '1 day'");
    run();
  }

  private void assertEqual(String... texts) {
    tidemark("verify").succeeds().prints("equal").prints(texts);
  }

  @Test
  void aDeletedAChangedAndALostRowAreFoundAndMendedAndTheWatermarkStays() {
    read("partitions: 3, sync: {mode: incremental, cursor: ts}");
    load(SINKS + ALL);
    String watermark = watermark();
    tidemark("verify")
        .succeeds()
        .prints("dst.copy: 6 rows compared; equal")
        .warns("TM529", "lake.log", "not a table");
    source.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 'b' WHERE id = 3");
    target.execute("DELETE FROM copy WHERE id = 6");
    String untouched = "SELECT xmin FROM copy WHERE id IN (2, 4, 5)";
    List<String> before = target.rows(untouched);

    tidemark("verify")
        .fails(1, "TM220", "--repair")
        .prints(
            "1 missing, 1 extra, 1 different",
            "missing: id = 6",
            "extra: id = 1",
            "different: id = 3");
    tidemark("verify", "--json")
        .fails(1)
        .prints("\"missing\":{\"count\":1,\"keys\":[{\"id\":\"6\"}]}");
    assertThat(copy(), is("1a 2a 3a 4a 5a"));
    tidemark("verify", "--repair").succeeds().prints("repaired: 1 inserted, 1 updated, 1 deleted");

    assertThat(copy() + watermark(), is("2a 3b 4a 5a 6a" + watermark));
    assertThat(target.rows(untouched), is(before));
    assertEqual("5 rows");
    runIdle().quietly();
    assertNoLeftovers();
  }

  @Test
  void theDatabasesOwnSumsSeeASignASpellingAndValuesThatChangedPlaces() {
    source.execute(
        "ALTER TABLE t ADD d numeric(5,2) DEFAULT 1, ADD n numeric DEFAULT 1.0, ADD b bigint"
            + " DEFAULT 1, ADD i interval DEFAULT '1 mon'");
    insert(256, "2024-01-01");
    insert(512, "2023-01-01");
    load(MERGE + ALL);
    target.execute(
        "UPDATE copy SET d = -d WHERE id = 1",
        "UPDATE copy SET n = 1.00 WHERE id = 2",
        "UPDATE copy SET b = 1::bigint << 32 WHERE id = 3",
        "UPDATE copy SET i = '30 days' WHERE id = 4",
        "UPDATE copy c SET ts = o.ts FROM copy o WHERE c.id + o.id = 768");

    tidemark("verify").fails(1).prints("0 missing, 0 extra, 6 different");
  }

  @Test
  void rowsThatWaitForTheNextRunAreNotDifferences() {
    sync("initial: '2024-01-02'");
    load(MERGE + ALL);
    insert(7, "2024-01-07");
    insert(8, "2024-02-01");
    source.execute(
        "UPDATE t SET v = 'b', ts = '2024-02-02' WHERE id = 2",
        "UPDATE t SET v = 'b' WHERE id = 6");

    assertEqual("3 rows compared", "5 not due yet");

    run();
    assertEqual("7 rows compared", "1 not due yet");
  }

  @Test
  void rowWiseSqlIntoAnotherKindOfDatabaseIsComparedByItsValues() {
    edit("connections.yml", "lake: {", "lite: {connector: sqlite, path: lite.db}\nlake: {");
    source.execute(
        "ALTER TABLE t ADD n numeric DEFAULT 1.50, ADD j jsonb DEFAULT '{\"a\": 1}', ADD l int[]"
            + " DEFAULT '{1,NULL}', ADD z timestamptz DEFAULT now(), ADD b bool DEFAULT true");
    load(
        "INSERT INTO {{ sink('lite', 'copy', strategy: 'merge', keys: ['k'], audit: true) }} SELECT"
            + " 'k' || id AS k, upper(v) AS v, n, j, l, z, b FROM {{ source('src', 't') }} WHERE v"
            + " <> 'x'");
    assertEqual("6 rows");
    Sql lite = Sql.sqlite(folder.resolve("lite.db"));
    source.execute("UPDATE t SET v = 'x' WHERE id = 1");
    lite.execute("UPDATE copy SET l = '[1]' WHERE k = 'k2'", "DELETE FROM copy WHERE k = 'k3'");

    tidemark("verify", "--repair")
        .succeeds()
        .prints("extra: k = k1", "different: k = k2", "missing: k = k3");

    assertThat(
        lite.rows("SELECT k || v || l FROM copy WHERE k < 'k4' ORDER BY k"),
        contains("k2A[1,null]", "k3A[1,null]"));
    assertEqual("5 rows");
  }

  @Test
  void aHistoryAndSoftDeletesFromALogAreComparedByTheirLiveRows() {
    read("sync: {mode: cdc}");
    source.execute("CREATE PUBLICATION tidemark_src FOR TABLE t");
    load(
        "INSERT INTO [{{ sink('dst', 'copy', strategy: 'merge', on_delete: 'soft', schema_policy:"
            + " 'additive') }}, {{ sink('dst', 'past', strategy: 'scd2', schema_policy: 'additive')"
            + " }}] "
            + ALL);
    source.execute("DELETE FROM t WHERE id > 3", "UPDATE t SET v = 'b' WHERE id = 1");
    assertEqual("2 rows compared", "4 not due yet");
    source.execute("ALTER TABLE t ADD n int DEFAULT 7", "UPDATE t SET n = 8 WHERE id = 1");
    run().warns("verify --repair");

    tidemark("verify", "--repair").succeeds().prints("0 missing, 0 extra, 2 different");

    assertThat(
        target.rows("SELECT id, n FROM copy WHERE _deleted_at IS NULL ORDER BY id"),
        contains("1|8", "2|7", "3|7"));
    assertThat(
        target.rows("SELECT n, is_current FROM past WHERE id = 2 ORDER BY valid_from"),
        contains("NULL|f", "7|t"));
    source.execute("DELETE FROM t WHERE id = 2");
    run().quietly();
    assertEqual("2 rows");
  }

  @Test
  void anAppendNeedsEachRowsLatestVersionAndKeepsTheOthers() {
    load("INSERT INTO {{ sink('dst', 'copy', duplicates: 'accept') }} " + ALL);
    source.execute(
        "UPDATE t SET v = 'b', ts = '2024-02-01' WHERE id = 1", "DELETE FROM t WHERE id > 2");
    run();
    target.execute("DELETE FROM copy WHERE id = 2 OR id > 3");

    tidemark("verify", "--repair").succeeds().prints("1 missing, 0 extra, 0 different");

    assertThat(
        target.rows("SELECT id || v FROM copy ORDER BY 1"), contains("1a", "1b", "2a", "3a"));
    runIdle();
  }

  @Test
  void aRepairThatIsKilledIsFinishedByTheNextRun() {
    load(MERGE + ALL);
    source.execute("DELETE FROM t WHERE id > 1");
    assertThat(
        tidemark(new FaultInjector().killedBefore("publish dst.copy", 1), "verify", "--repair")
            .exit(),
        is(not(0)));
    tidemark("verify").fails(1, "TM221", "a commit is open");

    run().warns("TM505");

    assertThat(copy(), is("1a"));
  }

  @Test
  void whatCannotBeComparedIsRefusedAndNothingIsChanged() {
    write(PIPELINE, MERGE + ALL);
    tidemark("verify").fails(1, "TM221", "has no watermark");
    load("INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', keys: ['v']) }} " + ALL);
    tidemark("verify", "--repair").fails(1, "TM221", "more than one row");
    write(PIPELINE, MERGE.replace("'merge'", "'merge', keys: ['id']") + ALL + " ORDER BY id");
    tidemark("verify").fails(1, "TM221", "not row-wise");
    write(PIPELINE, MERGE + ALL);
    PostgresDb other = PostgresServer.shared().newDatabase();
    other.sql().execute("CREATE TABLE t (id int PRIMARY KEY, v text, ts timestamp)");
    edit("connections.yml", sourceDb.settings(), other.settings());
    tidemark("verify", "--repair").fails(1, "TM213", "another source");
    assertThat(copy(), is("6a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "sqlite"})
  void aSourceAndItsSinkMayShareOneFile(String connector) {
    Path file = folder.resolve("both.db");
    Sql db = connector.equals("duckdb") ? Sql.duckdb(file) : Sql.sqlite(file);
    db.execute(
        "CREATE TABLE a (id integer PRIMARY KEY, ts timestamp)",
        "INSERT INTO a VALUES (1, '2024-01-01 00:00:00'), (2, '2024-01-02 00:00:00')");
    Folders.delete(folder.resolve("pipelines"));
    write("connections.yml", "db: {connector: " + connector + ", path: both.db}");
    write(
        "pipelines/b.sql",
        "INSERT INTO {{ sink('db', 'b', strategy: 'merge') }} FROM {{ source('db', 'a', sync:"
            + " {mode: 'incremental', cursor: 'ts'}) }}");
    write("pipelines/configs/b.yml", "checks: [{freshness: {column: ts, max_age: 99999d}}]");
    run();
    db.execute("DELETE FROM a WHERE id = 1", "DELETE FROM b WHERE id = 2");

    tidemark("verify", "--repair").succeeds().prints("1 missing, 1 extra");

    assertThat(db.rows("SELECT id FROM b"), contains("2"));

    edit("pipelines/b.sql", ", sync: {mode: 'incremental', cursor: 'ts'}", "");
    write("pipelines/configs/b.yml", "checks: [{not_null: [ts]}]");
    run();
    db.execute("INSERT INTO a VALUES (3, NULL)");
    tidemark("verify", "--repair").fails(1, "its checks hold back");
    assertThat(db.rows("SELECT id FROM b"), contains("2"));
  }
}
