package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.FaultInjector;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateTest extends SqliteMirrorFixture {
  private static final String STATE = ".tidemark/state.db";
  private static final String PZ = ".pz/state/watermarks.json";

  private void loadTwoRows() {
    insert(1, "2024-01-01");
    insert(2, "2024-01-02");
    run();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "not a database, though long enough to be taken for the header of one"
            + " ........................................"
      })
  void case28DamagedStateIsAnErrorAndNotAFirstRun(String contents) {
    loadTwoRows();
    write(STATE, contents);

    tidemark("run").fails(3, "TM300", "damaged", "state set");
    tidemark("state", "show").fails(3, "TM300");

    assertMirrored();
  }

  @Test
  void case28LostStateIsRefusedByAnAppendWithTheWayOn() {
    loadTwoRows();
    Folders.delete(folder.resolve(".tidemark"));
    insert(3, "2024-01-03");

    tidemark("run")
        .fails(
            1, "TM213", "lake.log", "tidemark state set src.t --value 2024-01-02T00:00:00.000000");
    tidemark("run").fails(1, "TM213");
    tidemark("state", "set", "src.t", "--value", "2024-01-02T00:00:00.000000", "--yes").succeeds();
    run();

    assertMirrored();
  }

  @Test
  void stateFromAnOlderBackupIsRefusedByAnAppend() throws IOException {
    loadTwoRows();
    byte[] backup = Files.readAllBytes(folder.resolve(STATE));
    insert(3, "2024-01-03");
    run();
    Files.write(folder.resolve(STATE), backup);

    tidemark("run").fails(1, "TM213", "a later commit", "--value 2024-01-03");

    assertMirrored();
  }

  @Test
  void aNewOrVanishedSinkStopsTheRun() {
    loadTwoRows();
    Folders.files(folder.resolve("lake"), ".parquet").forEach(Folders::delete);
    tidemark("run").fails(1, "TM213", "lake.log no longer has", "--full-refresh");
    run("--full-refresh").quietly();
    target.execute("DROP TABLE copy");
    tidemark("run").fails(1, "TM213", "dst.copy no longer has");
    edit(PIPELINE, "'copy'", "'second'");

    tidemark("run").fails(1, "TM213", "dst.second is a new sink");
  }

  @Test
  void anotherModeResetsTheEntity() {
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} " + ALL);
    loadTwoRows();
    read("");
    run().warns("TM504", "now read in full");
    assertThat(watermark(), is("none"));
    sync("");

    run().warns("TM504", "read in full until now").prints("2 read");
  }

  @Test
  void resetAsksFirstWarnsOfAppendsAndTouchesNoTarget() {
    loadTwoRows();
    tidemark("reset", "src.t").fails(2, "--yes");
    answering("n", new FaultInjector(), "reset", "src.t").fails(3, "nothing was changed");
    tidemark("reset", "src.tt", "--yes").fails(2, "did you mean 'src.t'");
    assertThat(watermark(), startsWith("2024-01-02"));

    answering("y", new FaultInjector(), "reset", "--all")
        .succeeds()
        .warns("TM512", "lake.log", "Go ahead?");

    assertThat(watermark(), is("none"));
    assertMirrored();
    run();
    assertThat(log(), is("1a 1a 2a 2a"));
  }

  @Test
  void truncateEmptiesATargetOnlyOnAFirstLoadOrAfterAReset() {
    edit(PIPELINE, "strategy:", "truncate: true, strategy:");
    sync("max_window: 1d");
    target.execute(
        "CREATE TABLE copy (id int PRIMARY KEY, v text, ts timestamp)",
        "INSERT INTO copy VALUES (9, 'old', NULL)");
    loadTwoRows();
    run();
    assertMirrored();
    source.execute("DELETE FROM t WHERE id = 1");
    insert(3, "2024-01-03");

    tidemark("state", "clear", "src.t", "--yes").succeeds().quietly();
    run("--until-caught-up");
    assertMirrored();
    run("--full-refresh", "--until-caught-up").quietly();

    assertMirrored();
  }

  @Test
  void aSourceUnderAnotherNameIsNotAppendedAgain() {
    loadTwoRows();
    edit("connections.yml", "{t:", "{main.t:");
    edit(PIPELINE, "'t'", "'main.t'");

    tidemark("run").fails(1, "TM213", "state set src.main.t --value 2024-01-02");
  }

  @Test
  void aSourceThatWasRefilledBelowTheWatermarkGetsAWarning() {
    loadTwoRows();
    source.execute("DELETE FROM t");
    insert(3, "2023-01-01");

    runIdle().warns("TM516", "below the watermark");
  }

  @Test
  void stateSetWorksBeforeAFirstRun() {
    insert(1, "2024-01-01");
    insert(2, "2024-01-02");
    tidemark("state", "set", "src.t", "--value", "soon", "--yes").fails(2, "'soon'", "ISO");

    tidemark("state", "set", "src.t", "--value", "2024-01-01", "--yes")
        .succeeds()
        .prints("none -> 2024-01-01T00:00:00.000000");
    run();

    assertBothHold("2a");
  }

  @Test
  void rollbackReturnsToWhatARunLeftAndIsAudited() {
    insert(1, "2024-01-01");
    String first = run("--log-format", "json").events("run_started").get(0).path("runId").asText();
    insert(2, "2024-01-02");
    run();
    tidemark("state", "rollback", "src.t", "--to-run", "nope", "--yes").fails(2, "no run 'nope'");

    tidemark("state", "rollback", "src.t", "--to-run", first, "--yes").succeeds().warns("TM512");
    run();

    assertThat(log(), is("1a 2a 2a"));
    tidemark("state", "show", "src.t")
        .prints(first, "rollback  " + System.getProperty("user.name"));
  }

  @Test
  void anEditFirstFinishesAnOpenCommit() {
    insert(1, "2024-01-01");
    crash(new FaultInjector().killedAfter("publish dst", 1));
    tidemark("plan").succeeds().prints("a commit is open");

    tidemark("reset", "--all", "--yes").succeeds().warns("TM505");

    assertMirrored();
    assertThat(watermark(), is("none"));
  }

  @Test
  void aPzProjectGoesOnFromItsWatermarks() {
    write(
        "project.yml",
        "name: mirror\n"
            + "version: 0.1.0\n"
            + "pz: '>=0.1'\n"
            + "connectors: [{package: Pz.Connector.Postgres}]\n"
            + "engine: {threads: 2, duckdb: {memory_limit: 1GiB}}\n");
    write(
        PZ,
        "{\"version\": 1, \"watermarks\": {\"src.t\": {\"cursor\": \"ts\", \"type\": \"timestamp\","
            + " \"value\": \"2024-01-01T00:00:00.000000\", \"runId\": \"r\"}}}");
    tidemark("validate")
        .succeeds()
        .prints(
            "no effect: pz (project.yml:3), connectors (project.yml:4), duckdb (project.yml:5)");
    insert(1, "2024-01-01");
    insert(2, "2024-01-02");
    tidemark(new FaultInjector().before("publish", 1, FaultInjector::refuse), "run").fails(1);

    run();
    runIdle();

    assertBothHold("2a");
    Folders.delete(folder.resolve(".tidemark"));
    tidemark("run").fails(1, "TM213");
  }

  @Test
  void pzStateThatCannotBeUsedStopsTheRun() {
    insert(1, "2024-01-01");
    write(PZ, "{\"watermarks\": {\"src.t\": ");
    tidemark("run").fails(3, "TM300", PZ, "state set");
    write(PZ, "{\"watermarks\": {}}");
    write(".pz/state/sync-state.json", "{\"syncState\": {\"src.t\": {\"token\": \"0/16B3748\"}}}");

    tidemark("run").fails(3, "change log position", "tidemark reset src.t");

    assertBothHold("");
  }
}
