package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.DetachedRun;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.pipelines.transform.DetachedPipeline;
import dev.tidemark.pipelines.transform.FatalError;
import dev.tidemark.state.StateJson;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A detached job on a cluster whose workers are threads. The job runs after its command has ended.
 */
class DetachedRunTest extends PostgresMirrorFixture {
  private DetachedRun submitted;

  @Override
  protected RunnerAdapter runner() {
    return new RunnerAdapter() {
      @Override
      public String name() {
        return "remote";
      }

      @Override
      public Session open(List<String> arguments, int threads) {
        return DetachedRunTest.super.runner().open(arguments, threads);
      }

      @Override
      public Session openDetached(List<String> arguments, int threads) {
        return new Cluster();
      }
    };
  }

  private final class Cluster implements RunnerAdapter.Session {
    @Override
    public int workers() {
      return 2;
    }

    @Override
    public Optional<ClusterInfo> cluster() {
      String shared = folder.resolve("shared").toString();
      return Optional.of(
          new ClusterInfo("127.0.0.1:1", shared, ClusterInfo.Sharing.FOLDERS, false));
    }

    @Override
    public PipelineOptions options() {
      return new DirectRunnerAdapter(true).open(List.of(), 1).options();
    }

    @Override
    public Optional<String> submit(DetachedRun run) {
      submitted = run;
      return Optional.of("job-7");
    }
  }

  @BeforeEach
  void shareEverything() {
    cursorOf("int");
    fill(6, "i");
    readWith("sync: {mode: incremental, cursor: ts, initial: 0, max_window: '1'}");
    write("project.yml", "state: {backend: postgres, connection: dst, schema: ops}");
  }

  private void readWith(String options) {
    read(options);
    edit("connections.yml", PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}");
    edit("connections.yml", "root: lake", "root: " + folder.resolve("lake"));
  }

  private void runJob() {
    DetachedPipeline.of(submitted, FatalError.PLAIN, new Cluster().options())
        .run()
        .waitUntilFinish();
  }

  private String failureOfJob() {
    return assertThrows(RuntimeException.class, this::runJob).getMessage();
  }

  private JsonNode lastRun() {
    return StateJson.read(tidemark("runs", "--json").succeeds().out(), JsonNode.class, "").path(0);
  }

  private static void loseWorker() {
    throw new InternalError("the worker is lost");
  }

  @Test
  void theJobLoadsEverySliceInItsWavesAndRecordsTheRun() {
    source.execute("INSERT INTO t SELECT i, 'a', i FROM generate_series(7, 20) i");

    run("--detach", "--until-caught-up").prints("Submitted the job job-7 for src.t");
    assertThat(copy(), is(""));
    runJob();

    assertMirrored();
    assertThat(target.value("SELECT epoch FROM tidemark_commits"), is("8"));
    assertThat(
        lastRun().toString(),
        allOf(
            containsString("\"success\""),
            containsString("\"rows\":20"),
            containsString("\"caughtUp\":true")));
    assertNoLeftovers();
    assertThat(
        target.rows("SELECT name FROM ops.tidemark_notes WHERE key LIKE '.detached%'"),
        is(empty()));
    assertThat(listing("lake"), not(hasItem(containsString(".tidemark-"))));
    assertThat(failureOfJob(), containsString("cannot run twice"));
  }

  @Test
  void theJobRecoversAnOpenCommitAndLoadsOnlyTheSlicesThatWereAskedFor() {
    crash(new FaultInjector().killedAfter("publish dst", 1));

    Result result =
        run("--detach", "--max-runs", "3", "--parallel-slices", "2", "--log-format", "json");
    runJob();

    assertThat(result.events("job_submitted").get(0).path("jobId").asText(), is("job-7"));
    assertBothHold("1a 2a 3a 4a");
  }

  @ParameterizedTest
  @CsvSource({"'', 1a", "--fail-fast, ''"})
  void aRefusedWaveKeepsTheWavesBeforeItAndFailsTheJob(String flag, String laterFlow) {
    target.execute(
        "CREATE TABLE copy (id int PRIMARY KEY CHECK (id <> 3), v text, ts int)",
        "CREATE TABLE other (v text)");
    write("pipelines/u.sql", "INSERT INTO {{ sink('dst', 'other') }} SELECT '1a' AS v");

    run(("--detach --max-runs 6 --parallel-slices 2 " + flag).strip().split(" "));

    assertThat(failureOfJob(), allOf(containsString("TM211"), containsString("copy_id_check")));
    assertBothHold("1a 2a");
    assertThat(target.value("TABLE other"), is(laterFlow));
    assertThat(lastRun().toString(), allOf(containsString("\"failed\""), containsString("TM211")));
    assertNoLeftovers();
  }

  @ParameterizedTest
  @CsvSource({
    "finish lake, 3",
    "compareAndSet, 3",
    "publish dst, 2",
    "compareAndSet, 4",
    "compareAndSet, 6"
  })
  void aJobThatIsRestartedLoadsNoWaveTwice(String step, int nth) {
    source.execute("INSERT INTO t VALUES (7, 'a', 7)");
    tidemark(
            new FaultInjector().after(step, nth, DetachedRunTest::loseWorker),
            "run",
            "--detach",
            "--full-refresh",
            "--max-runs",
            "6",
            "--parallel-slices",
            "2")
        .succeeds();
    assertThat(failureOfJob(), containsString("the worker is lost"));
    assertThat(lastRun().toString(), containsString("unfinished"));

    runJob();

    assertBothHold("1a 2a 3a 4a 5a 6a");
    assertThat(lastRun().toString(), containsString("\"success\""));
    assertNoLeftovers();
  }

  @ParameterizedTest
  @ValueSource(strings = {"prepare lake", "read src", "publish lake"})
  void aStepThatTheRunnerInterruptsIsNoFailureOfTheLoad(String step) {
    Runnable interrupt =
        () -> {
          Thread.currentThread().interrupt();
          FaultInjector.refuse();
        };
    tidemark(
            new FaultInjector().before(step, 1, interrupt),
            "run",
            "--detach",
            "--parallel-slices",
            "6")
        .succeeds();
    assertThat(failureOfJob(), containsString("the runner has stopped this step"));

    runJob();

    assertMirrored();
    assertThat(lastRun().toString(), containsString("\"success\""));
  }

  @Test
  void aChangeLogIsLoadedAsFarAsTheLauncherHasReadIt() {
    readWith("sync: {mode: cdc}");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', on_delete: 'delete') }} " + ALL);
    tidemark("cdc", "setup").succeeds();
    tidemark("run", "--detach", "--until-caught-up").fails(2, "src.t cannot be detached");

    run("--detach", "--parallel-slices", "4");
    runJob();
    source.execute("DELETE FROM t WHERE id > 2");
    run("--detach");
    source.execute("DELETE FROM t WHERE id > 1");
    runJob();

    assertThat(copy(), is("1a 2a"));
    run();
    assertThat(copy(), is("1a"));
    tidemark("cdc", "drop", "src.t", "--yes").succeeds();
  }
}
