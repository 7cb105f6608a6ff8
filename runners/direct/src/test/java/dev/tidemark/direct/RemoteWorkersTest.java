package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.GcsStandIn;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The launcher's side of a cluster. Its workers are threads here, but talk to it only through
 * state.
 */
class RemoteWorkersTest extends PostgresMirrorFixture {
  private ClusterInfo cluster;

  @Override
  protected RunnerAdapter runner() {
    return new RunnerAdapter() {
      @Override
      public String name() {
        return "remote";
      }

      @Override
      public Session open(List<String> arguments, int threads) {
        return new Remote(
            new DirectRunnerAdapter(true).open(arguments, threads), Optional.of(cluster));
      }
    };
  }

  private record Remote(RunnerAdapter.Session threads, Optional<ClusterInfo> cluster)
      implements RunnerAdapter.Session {
    @Override
    public int workers() {
      return threads.workers();
    }

    @Override
    public PipelineOptions options() {
      return threads.options();
    }
  }

  @BeforeEach
  void shareEverything() {
    cluster =
        new ClusterInfo(
            "127.0.0.1:1", folder.resolve("shared").toString(), ClusterInfo.Sharing.FOLDERS, true);
    sync("max_window: 2d");
    edit("connections.yml", PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}");
    edit("connections.yml", "root: lake", "root: " + folder.resolve("lake"));
    write(
        "project.yml",
        "engine: {threads: 2}\nstate: {backend: postgres, connection: dst, schema: ops}");
    fill(4, "timestamp '2024-01-01' + i * interval '1 day'");
  }

  @Test
  void progressAndTheSummaryComeThroughState() {
    write(PIPELINE, SINKS + ALL + " ORDER BY id");

    Result result = run("--parallel-slices", "2", "--log-format", "json");

    assertThat(result.events("node_progress"), is(not(empty())));
    assertThat(
        result
            .events("node_completed")
            .get(0)
            .path("splitsByWorker")
            .path(WorkerEnvironment.processName())
            .asInt(),
        is(2));
    assertMirrored();
    assertThat(
        List.of(
            Folders.files(folder.resolve("shared"), ""),
            target.rows(
                "SELECT name FROM ops.tidemark_notes WHERE key NOT LIKE '.runs%' AND name NOT LIKE"
                    + " 'query %'")),
        everyItem(is(empty())));
    assertThat(Files.exists(folder.resolve(".tidemark")), is(false));
  }

  @Test
  void workersClaimTheSplitsBehindASlowOneThroughState() {
    edit("connections.yml", "max_window: 2d", "max_window: 1d");
    FaultInjector slow = FaultInjector.slowFirstSplit(4).before("read src", 5, () -> {});

    tidemark(slow, "run", "--parallel-slices", "4").succeeds();

    assertThat("a split was read twice", slow.allFired(), is(false));
    assertMirrored();
  }

  @Test
  void workersReadInTheSnapshotThatTheLauncherHolds() {
    edit(
        "connections.yml",
        "sync: {mode: incremental, cursor: ts, max_window: 2d}",
        "partitions: 2");
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'replace') }} " + ALL);

    tidemark(new FaultInjector().before("prepare", 1, () -> source.execute("DELETE FROM t")), "run")
        .succeeds();

    assertThat(copy(), is("1a 2a 3a 4a"));
  }

  @Test
  void verifyKeepsItsChecksumsWhereWorkersCanWriteThem() {
    run("--until-caught-up");
    target.execute("DELETE FROM copy WHERE id = 2");

    tidemark("verify").fails(1, "TM220").prints("1 missing");
    tidemark("verify", "--repair").succeeds();

    assertMirrored();
    assertThat(Files.exists(folder.resolve(".tidemark")), is(false));
  }

  @Test
  void workersLoadPluginsFromTheTempLocationAndRefuseOneThatWasChanged() throws IOException {
    byte[] jar = Files.readAllBytes(DownloadedJars.addExampleConnector(folder));
    Path shipped =
        folder.resolve(
            "shared/tidemark/plugins/"
                + HexFormat.of().formatHex(Identifiers.sha256().digest(jar))
                + ".jar");
    edit(
        "connections.yml",
        "lake: {",
        "text: {connector: textfolder, root: " + folder.resolve("text") + "}\nlake: {");
    write(PIPELINE, "INSERT INTO {{ sink('text', 'log', duplicates: 'accept') }} " + ALL);
    Folders.write(shipped, "x".repeat(jar.length));
    tidemark("run").fails(2, "TM113", "was changed, so delete it");

    Files.delete(shipped);
    run("--until-caught-up").prints("text.log: 4 read, 4 inserted");

    assertThat(Files.readAllBytes(shipped), is(jar));
    assertThat(
        Folders.files(folder.resolve("text"), ".rows").stream()
            .flatMap(file -> Folders.read(file).lines().skip(1))
            .map(line -> line.substring(0, 3))
            .sorted()
            .toList(),
        contains("1\ta", "2\ta", "3\ta", "4\ta"));
  }

  @Test
  void workersOfAnotherUserMayReadTheSpoolOfAChangeLog() {
    read("sync: {mode: cdc}");
    edit("connections.yml", PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', on_delete: 'delete') }} " + ALL);
    tidemark("cdc", "setup").succeeds();
    run();
    source.execute("DELETE FROM t WHERE id > 1");
    List<Set<PosixFilePermission>> modes = new CopyOnWriteArrayList<>();
    Runnable look =
        () ->
            Folders.files(folder.resolve("shared"), ".staged")
                .forEach(file -> modes.add(modeOf(file)));

    tidemark(new FaultInjector().before("publish", 1, look), "run").succeeds();

    assertThat(modes, contains(modeOf(folder.resolve(PIPELINE))));
    assertThat(copy(), is("1a"));
    tidemark("cdc", "drop", "src.t", "--yes").succeeds();
  }

  private static Set<PosixFilePermission> modeOf(Path file) {
    return assertDoesNotThrow(() -> Files.getPosixFilePermissions(file));
  }

  @Test
  void wholeSlicesPassThroughAnObjectStore() {
    write(PIPELINE, SINKS + ALL + " ORDER BY id");
    cluster = new ClusterInfo("", "nfs://temp", ClusterInfo.Sharing.FOLDERS, true);
    tidemark("run").fails(2, "TM113", "nfs");
    try (GcsStandIn gcs = new GcsStandIn()) {
      cluster = new ClusterInfo("", "gs://lake/temp/", ClusterInfo.Sharing.FOLDERS, true);
      edit("connections.yml", "lake: {", "temp: {" + gcs.settings("lake") + "}\nlake: {");
      List<String> held = new CopyOnWriteArrayList<>();
      tidemark(
              new FaultInjector().before("publish", 1, () -> held.addAll(gcs.keys())),
              "run",
              "--parallel-slices",
              "2")
          .succeeds();
      assertMirrored();
      assertThat(held, contains(startsWith("temp/tidemark/"), startsWith("temp/tidemark/")));
      assertThat(gcs.keys(), is(empty()));
    }
  }

  /** An error is not caught by the job, and so ends it as the loss of a worker would. */
  private static void loseWorker() {
    throw new ThreadDeath();
  }

  @ParameterizedTest
  @CsvSource({"finish lake, TM513", "publish dst, TM505"})
  void aJobThatLosesAWorkerIsRunAgainOrFinished(String step, String warning) {
    tidemark(
            new FaultInjector().after(step, 1, RemoteWorkersTest::loseWorker),
            "run",
            "--until-caught-up")
        .succeeds()
        .warns(warning)
        .prints("lake.log: ", "4 inserted");

    assertMirrored();
    assertNoLeftovers();
  }

  @Test
  void aClusterThatKeepsLosingTheJobFailsTheRun() {
    FaultInjector faults = new FaultInjector();
    IntStream.rangeClosed(1, 3)
        .forEach(nth -> faults.before("prepare dst", nth, RemoteWorkersTest::loseWorker));

    tidemark(faults, "run").fails(1, "TM216", "attempt 3 of 3");

    assertBothHold("");
  }

  @Test
  void ctrlCReachesTheWorkers() {
    Runnable linger = () -> LockSupport.parkNanos(Duration.ofSeconds(3).toNanos());

    tidemark(
            new FaultInjector().cancelledAfter("prepare lake", 1).before("write lake", 1, linger),
            "run",
            "--until-caught-up")
        .fails(3, "TM302");

    assertThat(log(), is(copy()));
    assertThat(log(), not(containsString("4a")));
  }

  @Test
  void aWorkerThatDoesNotShareAFolderWritesNothingToItsOwn() {
    Runnable unmount = () -> Folders.files(folder.resolve("lake"), "").forEach(Folders::delete);

    tidemark(new FaultInjector().after("prepare lake", 1, unmount), "run")
        .fails(2, "TM113", "a worker cannot see", "mount");

    assertBothHold("");
  }

  @Test
  void whatOnlyTheLauncherCanReachIsRefusedBeforeSubmission() {
    cluster = new ClusterInfo("master:8081", null, ClusterInfo.Sharing.FOLDERS, true);
    sync("");
    write("project.yml", "");
    edit("connections.yml", "lake: {", "duck: {connector: duckdb, path: d.duckdb}\nlake: {");
    write("pipelines/u.sql", "INSERT INTO {{ sink('duck', 'one') }} SELECT 1");

    tidemark("run")
        .fails(
            2,
            "needs a --tempLocation",
            "the state is a file",
            "is the worker itself",
            "its password is in the project",
            "its folder is inside the project",
            "only one machine may open");

    assertThat(Files.exists(folder.resolve(".tidemark")), is(false));
  }

  @Test
  void rejectedRowsMayNotBeLeftOnAWorker() {
    write(
        "pipelines/u.sql",
        "INSERT INTO {{ sink('dst', 'u') }} FROM {{ source('lake', 'u', on_bad_row: 'reject') }}");
    write("lake/u.csv", "a\n1\n");
    tidemark("run").fails(2, "TM113", "'reject_path'");
  }

  @Test
  void aBucketsKeysAndEndpointMustBeWithinTheWorkersReach() {
    cluster = new ClusterInfo("master:8081", "gs://lake/temp", ClusterInfo.Sharing.FOLDERS, true);
    edit(
        "connections.yml",
        "lake: {",
        """
        s3: {connector: s3, root: b, endpoint: 'http://127.0.0.1:1', access_key: a, secret_key: s}
        gcs: {connector: gcs, root: lake, endpoint: 'http://127.0.0.1:2', key_file: key.json}
        other: {connector: jdbc, url: 'jdbc:h2:tcp://127.0.0.1:3/x', driver_jar: h2.jar}
        lake: {\
        """);
    write(
        "pipelines/u.sql",
        "INSERT INTO [{{ sink('s3', 'one', duplicates: 'accept') }}, {{ sink('other', 'two',"
            + " duplicates: 'accept') }}] "
            + ALL
            + " ORDER BY id");
    tidemark("run")
        .fails(
            2,
            "127.0.0.1:1 is the worker itself",
            "its access_key is in the project",
            "its secret_key is in the project",
            "its 'key_file' is inside the project",
            "its 'driver_jar' is inside the project");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "backend: postgres|2|needs 'connection'",
            "backend: postgres, connection: dts|2|did you mean 'dst'",
            "backend: postgres, connection: lake|2|is not a postgres one",
        "schema: x|2|applies only to 'backend: mysql' or 'postgres'",
            "backend: firestore|2|needs 'project'", "backend: http|2|not supported",
        "backend: postgres, connection: dst, schema: pg_x|3|cannot use the state in schema 'pg_x'"
      })
  void aStateSettingThatCannotWorkIsExplained(String settings, int exit, String message) {
    write("project.yml", "state: {" + settings + "}");

    tidemark("run").fails(exit, message);

    assertBothHold("");
  }
}
