package dev.tidemark.dataflow;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.emptyString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xerial.snappy.SnappyInputStream;

/**
 * Builds the job offline. Every endpoint is a closed port on loopback, and there are no
 * credentials.
 */
class DataflowTest extends ProjectFixture {
  private Sql database;

  @Override
  protected RunnerAdapter runner() {
    return new DataflowRunnerAdapter();
  }

  @BeforeEach
  void writeProject() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    database = db.sql();
    write(
        "connections.yml",
        "db: {"
            + db.settings().replace(PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}")
            + "}\nlake: {connector: localfiles}");
    write("project.yml", "state: {backend: postgres, connection: db}");
    write(
        "pipelines/p.sql",
        """
        INSERT INTO [{{ sink('db', 'now', strategy: 'merge') }}, {{ sink('db', 'log', duplicates: 'accept') }}]
        SELECT * FROM {{ source('db', 't') }} WHERE id > {{ watermark('db', 't') }}
        """);
    write("worker.jar", "");
  }

  /** What a Flex Template's launcher would pass. */
  static List<String> templateOptions(Path folder, String command) {
    String nowhere = "http://127.0.0.1:" + Ports.free() + "/";
    return List.of(
        "--command=" + command,
        "--runner=DataflowRunner",
        "--jobName=nightly",
        "--project=demo-tidemark",
        "--region=nowhere-1",
        "--tempLocation=gs://demo/temp",
        "--gcpTempLocation=" + folder.resolve("temp"),
        "--stagingLocation=" + folder.resolve("staging") + "/",
        "--templateLocation=" + folder.resolve("job.json"),
        "--filesToStage=" + folder.resolve("worker.jar"),
        "--dataflowEndpoint=" + nowhere,
        "--apiRootUrl=" + nowhere,
        "--gcsEndpoint=" + nowhere,
        "--credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory",
        "--pathValidatorClass=org.apache.beam.sdk.extensions.gcp.storage.NoopPathValidator");
  }

  private Result launch(String command, String... more) {
    List<String> options = templateOptions(folder, command);
    return tidemark(
        Main.fromTemplate(Stream.concat(options.stream(), Stream.of(more)).toList())
            .toArray(String[]::new));
  }

  @Test
  void theJobHasTheSplittableReadAndTheOrderedCommitAndNoPassword() throws IOException {
    launch("run p", "--sdkContainerImage=workers:1").succeeds();

    byte[] staged = Files.readAllBytes(Folders.files(folder.resolve("staging"), ".pb").get(0));
    RunnerApi.Components graph = RunnerApi.Pipeline.parseFrom(staged).getComponents();
    List<RunnerApi.PTransform> steps =
        graph.getTransformsMap().values().stream()
            .filter(step -> step.getSpec().getUrn().equals("beam:transform:pardo:v1"))
            .toList();
    Function<String, RunnerApi.PTransform> named =
        name ->
            steps.stream()
                .filter(
                    step -> step.getUniqueName().startsWith("db.t wave 1/" + name + "/ParDo(Fn)"))
                .findFirst()
                .orElseThrow();
    assertThat(
        RunnerApi.ParDoPayload.parseFrom(named.apply("ReadSlices").getSpec().getPayload())
            .getRestrictionCoderId(),
        is(not(emptyString())));
    List<String> order =
        List.of("RecordIntent", "MergeSink db.now", "AppendSink db.log", "CommitWatermark");
    for (int i = 1; i < order.size(); i++) {
      assertThat(
          List.copyOf(named.apply(order.get(i)).getInputsMap().values()),
          is(List.copyOf(named.apply(order.get(i - 1)).getOutputsMap().values())));
    }
    // Each step is a compressed Java object, so the search is in what it unpacks to.
    List<String> texts =
        new ArrayList<>(
            List.of(
                new String(staged, StandardCharsets.ISO_8859_1),
                Folders.read(folder.resolve("job.json"))));
    for (RunnerApi.PTransform step : steps) {
      byte[] packed =
          RunnerApi.ParDoPayload.parseFrom(step.getSpec().getPayload())
              .getDoFn()
              .getPayload()
              .toByteArray();
      texts.add(
          new String(
              new SnappyInputStream(new ByteArrayInputStream(packed)).readAllBytes(),
              StandardCharsets.ISO_8859_1));
    }
    assertThat(texts, hasItem(containsString("TIDEMARK_TEST_PASSWORD")));
    assertThat(texts.stream().anyMatch(text -> text.contains(PostgresServer.PASSWORD)), is(false));
    assertThat(
        Folders.read(folder.resolve("job.json")),
        allOf(
            containsString("\"nightly\""),
            containsString("use_runner_v2"),
            containsString("java.base/java.nio")));
    assertThat(
        database.rows("SELECT tablename FROM pg_tables WHERE tablename LIKE 'tidemark%'"),
        is(empty()));
  }

  @Test
  void aTemplateHoldsEveryWaveOfEveryFlow() throws IOException {
    write(
        "pipelines/q.sql",
        """
        INSERT INTO {{ sink('db', 'other', strategy: 'merge') }} SELECT * FROM {{ source('db', 'u') }}
        WHERE id > {{ watermark('db', 'u') }} AND id <= {{ watermark('db', 'u') }} + 10
        """);

    launch("run --max-runs 6 --parallel-slices 2", "--sdkContainerImage=workers:1")
        .succeeds()
        .prints("Wrote the job for db.t, db.u.");

    RunnerApi.Pipeline graph =
        RunnerApi.Pipeline.parseFrom(
            Files.readAllBytes(Folders.files(folder.resolve("staging"), ".pb").get(0)));
    assertThat(
        graph.getRootTransformIdsList().stream()
            .map(id -> graph.getComponents().getTransformsOrThrow(id).getUniqueName())
            .toList(),
        containsInAnyOrder(
            "db.t wave 1",
            "db.t result",
            "db.u wave 1",
            "db.u wave 2",
            "db.u wave 3",
            "db.u result"));
  }

  @ParameterizedTest
  @CsvSource({
    "0, --numWorkers=1, 1",
    "0, --maxNumWorkers=10 --workerMachineType=n2-standard-4, 40",
    "0, --numWorkers=2 --workerMachineType=n2-custom-6-23040, 12",
    "0, --numWorkers=2 --numberOfWorkerHarnessThreads=3, 6",
    "0, --jobName=a, 64",
    "5, --jobName=a, 5",
    "5, --numWorkers=2, 5"
  })
  void theParallelismComesFromTheJobsMachinesOrTheProject(
      int threads, String options, int expected) {
    RunnerAdapter runner = runner();
    List<String> arguments =
        List.of(("--project=p --region=r --tempLocation=gs://b/t " + options).split(" "));

    assertThat(
        runner.openDetached(arguments, threads == 0 ? runner.defaultThreads() : threads).workers(),
        is(expected));
  }

  @Test
  void whatDataflowLacksIsRefusedBeforeSubmission() {
    tidemark("run", "--", "--project=demo-tidemark")
        .fails(2, "Dataflow needs --region, --tempLocation");
    write(
        "pipelines/p.sql",
        "INSERT INTO {{ sink('lake', 't') }} SELECT * FROM {{ source('db', 't') }}");

    launch("run p").fails(2, "no folder in common", "--sdkContainerImage");
  }
}
