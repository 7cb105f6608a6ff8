package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.state.StateStore;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.sqlserver.SqlServer;
import org.junit.jupiter.api.Test;

/** Whole runs whose state is on a server other than PostgreSQL. */
class ServerStateTest extends ProjectFixture {
  @Test
  void stateOnMySqlCarriesARunOnAndNamesWhoHoldsAnEntity() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    assertKeepsState("mysql", db.settings(), db.name());
  }

  @Test
  void stateOnSqlServerDoesTheSame() {
    assertKeepsState("sqlserver", SqlServer.shared().newDatabase().settings(), "tidemark");
  }

  private void assertKeepsState(String backend, String settings, String schema) {
    Sql source = Sql.sqlite(folder.resolve("a.db"));
    source.execute("CREATE TABLE t (id integer PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    write(
        "project.yml",
        "name: p\nstate: {backend: " + backend + ", connection: ops, schema: " + schema + "}");
    write(
        "connections.yml",
        "ops: {"
            + settings
            + "}\nsrc: {connector: sqlite, path: a.db}\nlake: {connector: localfiles, root: lake}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 'log', duplicates: 'accept') }} FROM {{ source('src', 't',"
            + " sync: {mode: 'incremental', cursor: 'id'}) }}");
    run();
    source.execute("INSERT INTO t VALUES (2)");
    try (StateStore store = ProjectLoader.loadState(new ProjectFolder(folder)).state()) {
      StateStore.Lease lease = store.lease("src.t", "the night's run");
      tidemark("run").fails(4, "the night's run holds it");
      lease.close();
    }
    run();
    assertThat(parquet("lake", "SELECT id FROM files ORDER BY id"), contains("1", "2"));
    assertThat(watermark(), is("2"));
    assertThat(Folders.files(folder, "state.db"), is(empty()));
  }
}
