package dev.tidemark.flink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.LakeMergeScenario;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The packed jar, on a cluster that has only Flink's own classes. */
@Tag("slow")
class FlinkJarIT extends SessionClusterSuite {
  private void loadOnACluster() throws Exception {
    startCluster(1);
    submit();
  }

  private Result submit() throws Exception {
    return flinkRun("-p 1", "run --until-caught-up").succeeds();
  }

  @Test
  void aTaskManagerMergesIntoLakeTables() throws Exception {
    LakeMergeScenario lakes = new LakeMergeScenario(folder);
    loadOnACluster();
    lakes.changeSource();

    lakes.assertMerged(submit());

    assertThat(
        Folders.read(clusterFolder.resolve("taskmanager-0.log")),
        containsString(" files of delta.db.t"));
  }

  @Test
  void aTaskManagerLoadsTheProjectsPlugins() throws Exception {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql().execute("CREATE TABLE t AS SELECT generate_series(1, 3) AS id");
    DownloadedJars.addExampleConnector(folder);
    write("project.yml", "state: {backend: postgres, connection: db}");
    write(
        "connections.yml",
        "db: {"
            + db.settings().replace(PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}")
            + "}\ntext: {connector: textfolder, root: "
            + folder.resolve("text")
            + "}");
    write("pipelines/out.sql", "INSERT INTO {{ sink('text', 't') }} FROM {{ source('db', 't') }}");
    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('db', 'copy') }} FROM {{ source('text', 't') }}");

    loadOnACluster();

    assertThat(db.sql().rows("TABLE copy ORDER BY id"), is(List.of("1", "2", "3")));
  }

  /** Each job starts DuckDB for its SQL. If each kept its classes, the 19th would have no room. */
  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void oneTaskManagerRuns100JobsIn512MbOfMetaspace() throws Exception {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 100)");
    write("project.yml", "state: {backend: postgres, connection: db}");
    write(
        "connections.yml",
        "db: {"
            + db.settings().replace(PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}")
            + ", entities: {t: {read: {sync: {mode: incremental, cursor: id, initial: 0,"
            + " max_window: '1'}}}}}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 'copy', strategy: 'merge', keys: ['id']) }} SELECT id, id * 2 AS"
            + " twice FROM {{ source('db', 't') }}");
    loadOnACluster();
    assertThat(
        flink.overview(),
        containsString("\"jobs-finished\":100,\"jobs-cancelled\":0,\"jobs-failed\":0"));
    assertThat(
        db.sql().rows("TABLE copy ORDER BY id"),
        is(db.sql().rows("SELECT id, id * 2 FROM t ORDER BY id")));
    // The client has removed its own copy of DuckDB's library, which leaves the task manager's.
    assertThat(copiesOfDuckDb(), hasSize(1));
  }
}
