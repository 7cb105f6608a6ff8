package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.testing.FirestoreEmulator;
import dev.tidemark.testing.LakeVariant;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** What must hold on every runner. Each runner's module has a subclass. */
public abstract class RunnerSuite extends PostgresMirrorFixture {
  private static final String DAILY = "timestamp '2024-01-01' + i * interval '1 day'";

  @Test
  protected void aFirstLoadThenAnIncrementThenNothing() {
    read("partitions: 2, sync: {mode: incremental, cursor: ts}");
    write(PIPELINE, SINKS + "SELECT id, lower(v) AS v FROM {{ source('src', 't') }}");
    fill(4, DAILY);
    Result first = run("--log-format", "json");
    assertThat(first.events("node_progress"), is(not(empty())));
    assertThat(
        first
            .events("node_completed")
            .get(0)
            .path("splitsByWorker")
            .path(WorkerEnvironment.processName())
            .asInt(),
        is(2));
    insert(5, "2024-01-05");

    run().quietly().prints("dst.copy: 1 read, 1 inserted", "lake.log: 1 read, 1 inserted");
    runIdle();

    assertMirrored();
  }

  @Test
  protected void aParallelBackfillThroughSqlOverWholeSlices() {
    sync("max_window: 2d");
    write(PIPELINE, SINKS + "SELECT id, v || count(*) OVER () AS v FROM {{ source('src', 't') }}");
    fill(7, DAILY);

    run("--until-caught-up", "--parallel-slices", "3").prints("7 read", "caught up after 4 slices");

    assertBothHold("1a2 2a2 3a2 4a2 5a2 6a2 7a1");
    assertNoLeftovers();
  }

  @Test
  protected void aFailingSinkLeavesTheWatermarkAndTheNextRunCompletesBoth() {
    target.execute("CREATE TABLE copy (id int PRIMARY KEY, v text CHECK (v = 'a'), ts timestamp)");
    source.execute("INSERT INTO t VALUES (1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
    tidemark("run").fails(1, "TM211", "copy_v_check");
    assertThat(List.of(copy(), log(), watermark()), contains("", "", "none"));
    source.execute("UPDATE t SET v = 'a'");

    run();

    assertMirrored();
  }

  @Test
  protected void theWorkersRunEveryTaskOfAMergeIntoLakeTables() {
    LakeMergeScenario lakes = new LakeMergeScenario(folder);
    run();
    lakes.changeSource();
    Set<String> prepared = new ConcurrentSkipListSet<>();
    FaultInjector watcher = new FaultInjector();
    for (String sink : List.of("ice", "delta")) {
      watcher.before(
          "publish " + sink,
          1,
          () -> prepared.addAll(LakeVariant.filesWrittenIn(folder.resolve(sink))));
    }

    lakes.assertMerged(tidemark(watcher, "run"));

    assertThat(
        "publishing had no file left to write", LakeVariant.filesWrittenIn(folder), is(prepared));
  }

  @Test
  @EnabledIf("dev.tidemark.testing.FirestoreEmulator#isAvailable")
  @Tag("slow")
  protected void aLoadWithStateInFirestoreRecoversFromAKill() {
    write(
        "project.yml",
        "state: {backend: firestore, project: demo-tidemark, collection: c"
            + UUID.randomUUID()
            + ", emulator: '"
            + FirestoreEmulator.address()
            + "'}");
    fill(2, DAILY);
    crash(new FaultInjector().killedAfter("publish dst", 1));

    run().warns("TM505");

    assertMirrored();
    assertThat(watermark(), startsWith("2024-01-03"));
    assertThat(Files.exists(folder.resolve(".tidemark/state.db")), is(false));
  }

  /** The first split that is read does not end until another worker has read all the others. */
  protected final void assertThatASlowSplitHoldsUpNoOther() {
    read("partitions: 6, sync: {mode: incremental, cursor: ts}");
    fill(60, "'2024-01-01'");

    // The direct runner asks for a checkpoint after a second.
    Runnable pause = () -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1500));

    tidemark(FaultInjector.slowFirstSplit(6).before("read src", 3, pause), "run").succeeds();

    assertMirrored();
  }

  @Test
  protected void verifyFindsAndRepairsADifference() {
    read("partitions: 2, sync: {mode: incremental, cursor: ts}");
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} " + ALL);
    fill(4, DAILY);
    run();
    target.execute("UPDATE copy SET v = 'b' WHERE id = 3");

    tidemark("verify", "--repair", "--runner", runner().name()).succeeds().prints("1 different");

    assertThat(copy(), is("1a 2a 3a 4a"));
  }
}
