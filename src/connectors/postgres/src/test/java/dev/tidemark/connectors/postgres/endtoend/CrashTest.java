package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrashTest extends PostgresMirrorFixture {
  @BeforeEach
  void loadOneRowAndAddMore() {
    read("partitions: 2, sync: {mode: incremental, cursor: ts}");
    edit(
        PIPELINE,
        "'accept') }} ]",
        "'accept') }}, {{ sink('dst', 'history', duplicates: 'accept') }} ]");
    insert(0, "2024-01-01");
    run();
    fill(4, "timestamp '2024-01-01' + i * interval '1 day'");
  }

  private void assertEachRowOnce() {
    assertMirrored();
    assertThat(String.join(" ", target.rows("SELECT id || v FROM history ORDER BY 1")), is(copy()));
    assertNoLeftovers();
  }

  @ParameterizedTest
  @CsvSource({
    "write dst.history,1",
    "finish lake,2",
    "compareAndSet,1",
    "publish dst.copy,1",
    "publish lake,1"
  })
  void case31AfterAKillAtAnyStepEachRowIsInEachSinkOnce(String step, int nth) {
    crash(new FaultInjector().killedAfter(step, nth));

    run();

    assertEachRowOnce();
    runIdle().quietly();
  }

  @Test
  void case31AKillBetweenTwoRenamesIsFinished() throws IOException {
    crash(new FaultInjector().killedBefore("publish lake", 1));
    Path staged = Folders.files(folder.resolve("lake"), ".staged").get(0);
    Matcher name =
        Pattern.compile("\\.log-\\w+-(.*)-(\\d)-\\w+\\.staged")
            .matcher(staged.getFileName().toString());
    assertThat(name.matches(), is(true));
    Files.move(
        staged,
        staged.resolveSibling("log-" + name.group(1) + "-000" + name.group(2) + ".parquet"));

    run().warns("TM505", "now finished");

    assertEachRowOnce();
  }

  @Test
  void aKillDuringRecoveryIsRecoveredFromToo() {
    crash(new FaultInjector().killedAfter("compareAndSet", 1));
    Folders.delete(Folders.files(folder.resolve("lake"), ".staged").get(0));
    crash(new FaultInjector().killedAfter("publish dst.history", 1));
    crash(new FaultInjector().killedAfter("abandon lake", 1));

    run().warns("TM505", "abandoned");

    assertEachRowOnce();
  }

  @ParameterizedTest
  @CsvSource({"finish dst.history,1", "finish lake,2", "publish dst.history,1", "publish lake,1"})
  void case30AStepThatIsRetriedAfterItsWorkIsDoneAddsNothing(String step, int nth) {
    tidemark(new FaultInjector().after(step, nth, FaultInjector::dropConnection), "run")
        .succeeds()
        .warns("TM513", "attempt 2 of 3");

    assertEachRowOnce();
  }

  @Test
  void retriesEndAtMaxAttempts() {
    edit("connections.yml", "partitions: 2", "retry: {max_attempts: 2}");
    FaultInjector down =
        new FaultInjector()
            .before("describe", 1, FaultInjector::dropConnection)
            .after("describe", 1, FaultInjector::dropConnection);

    tidemark(down, "run").fails(1, "TM215", "attempt 2 of 2");

    assertBothHold("0a");
  }

  @Test
  void aConnectionThatTheServerDropsIsOpenedAgain() {
    Runnable drop =
        () ->
            target.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE"
                    + " application_name = 'tidemark' AND datname = current_database()");

    tidemark(new FaultInjector().before("finish dst", 1, drop), "run").succeeds().warns("TM513");

    assertEachRowOnce();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "table"})
  void case32LostStagingFailsTheRunAndTheNextLoadsEverything(String lost) {
    Runnable lose =
        () -> {
          if (lost.equals("file")) {
            Folders.delete(Folders.files(folder.resolve("lake"), ".staged").get(0));
          } else {
            target
                .rows("SELECT tablename FROM pg_tables WHERE tablename LIKE 'tidemark_stage%'")
                .forEach(stage -> target.execute("TRUNCATE " + stage));
          }
        };
    tidemark(new FaultInjector().after("compareAndSet", 1, lose), "run").fails(1, "TM212");
    assertThat(List.of(watermark(), log()), contains("2024-01-01T00:00:00.000000", "0a"));

    run();

    assertEachRowOnce();
  }

  @Test
  void case33VacuumFullBetweenSplitsLosesNoRow() {
    write("project.yml", "name: mirror\nengine: {threads: 1}");
    source.execute(
        "INSERT INTO t SELECT i, 'a', '2024-03-01' FROM generate_series(5, 3000) i",
        "DELETE FROM t WHERE id BETWEEN 10 AND 1500",
        "ANALYZE t");
    FaultInjector vacuum =
        new FaultInjector().before("read src", 2, () -> source.execute("VACUUM FULL t"));

    tidemark(vacuum, "run").succeeds();

    assertThat(vacuum.allFired(), is(true));
    assertMirrored();
  }

  @ParameterizedTest
  @CsvSource({"compareAndSet,1", "publish dst.copy,1", "publish lake,1"})
  void case29ARunThatWasOvertakenChangesNothingWhenItResumes(String step, int nth) {
    Runnable overtake =
        () -> {
          source.execute("UPDATE t SET v = 'b', ts = '2024-02-01' WHERE id = 1");
          tidemark(new FaultInjector().withoutLeases(), "run").succeeds();
        };

    tidemark(new FaultInjector().before(step, nth, overtake), "run").fails(1, "TM214");

    assertThat(
        List.of(copy(), watermark()), contains("0a 1b 2a 3a 4a", "2024-02-01T00:00:00.000000"));
    assertThat(log(), is(step.equals("compareAndSet") ? "0a 1b 2a 3a 4a" : "0a 1a 1b 2a 3a 4a"));
    runIdle();
  }

  @Test
  void aSecondRunSkipsABusyEntityAndSaysWhoHoldsIt() {
    List<Result> others = new ArrayList<>();

    tidemark(
            new FaultInjector()
                .before(
                    "publish",
                    1,
                    () ->
                        others.addAll(
                            List.of(tidemark("run"), tidemark("reset", "--all", "--yes")))),
            "run")
        .succeeds();

    others.forEach(
        other ->
            other.fails(
                4, "TM400", "src.t is busy: run 2", "process " + ProcessHandle.current().pid()));
    assertThat(others, hasSize(2));
    assertEachRowOnce();
  }

  @Test
  void ctrlCStopsTheReadAndLeavesNothingBehind() {
    tidemark(new FaultInjector().cancelledAfter("prepare lake", 1), "run").fails(3, "TM302");
    assertBothHold("0a");
    assertNoLeftovers();

    run().quietly();

    assertEachRowOnce();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsNamedAndLosesNothing() throws IOException {
    Path next = Path.of(Folders.files(folder.resolve("lake"), ".tidemark").get(0) + ".next");
    Files.createSymbolicLink(next, Path.of("/dev/full"));
    tidemark("run").fails(1, "TM211", "No space left on device", "free space");
    assertThat(watermark(), startsWith("2024-01-01"));
    Files.delete(next);

    run();

    assertEachRowOnce();
  }
}
