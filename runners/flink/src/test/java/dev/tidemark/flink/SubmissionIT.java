package dev.tidemark.flink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to submit the packed jar in which no client waits for the backfill. */
class SubmissionIT extends SessionClusterSuite {
  private static final String BACKFILL = "run --until-caught-up --parallel-slices 4";
  private static final String RESTART_FOR_EVER = "restart-strategy.type: exponential-delay";

  private final ObjectMapper json = new ObjectMapper();
  private Sql database;

  @BeforeEach
  void writeABackfillOfTenSlices() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    database = db.sql();
    database.execute(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "INSERT INTO t SELECT generate_series(1, 100)",
        "CREATE TABLE copy (id int, twice int)");
    write("project.yml", "state: {backend: postgres, connection: db}");
    write(
        "connections.yml",
        "db: {"
            + db.settings().replace(PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}")
            + ", entities: {t: {read: {sync: {mode: incremental, cursor: id, initial: 0,"
            + " max_window: '10'}}}}}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 'copy', duplicates: 'accept') }} SELECT id, id * 2 AS twice FROM"
            + " {{ source('db', 't') }}");
  }

  private void assertLoadedUpTo(int id, String status) {
    assertThat(
        database.rows("TABLE copy ORDER BY id"),
        is(database.rows("SELECT id, id * 2 FROM t WHERE id <= " + id + " ORDER BY id")));
    tidemark("runs").prints(status);
  }

  private void refuseTheSecondWave() {
    database.execute("ALTER TABLE copy ADD CHECK (id <> 50)");
  }

  private String awaitEnd(String job) throws Exception {
    while (true) {
      String state = json.readTree(flink.get("/jobs/" + job + "/status")).path("status").asText();
      if (state.matches("FINISHED|FAILED|CANCELED")) {
        return state;
      }
      Thread.sleep(200);
    }
  }

  private void assertFailedWithOurMessage(String job) throws Exception {
    assertThat(awaitEnd(job), is("FAILED"));
    assertThat(
        flink.get("/jobs/" + job + "/exceptions"),
        allOf(containsString("error TM211"), containsString("copy_id_check")));
  }

  @Test
  void throughTheRestApiARefusedLoadIsAFailedJobAndTheNextJobCompletesIt() throws Exception {
    Process jobManager = startCluster(1, RESTART_FOR_EVER);
    String jar = upload();
    refuseTheSecondWave();

    assertFailedWithOurMessage(post(jar + "/run").path("jobid").asText());
    assertLoadedUpTo(40, "failed");

    database.execute("ALTER TABLE copy DROP CONSTRAINT copy_id_check");
    assertThat(post(jar + "/plan").toString(), containsString("a preview of the plan"));
    assertThat(awaitEnd(post(jar + "/run").path("jobid").asText()), is("FINISHED"));
    assertLoadedUpTo(100, "success");
    assertThat(jobManager.isAlive(), is(true));
    assertThat(
        "copies of DuckDB, which are the JobManager's and the task manager's",
        copiesOfDuckDb(),
        hasSize(2));
  }

  @Test
  @Tag("slow")
  void flinkRunDetachedExitsBeforeTheClusterHasAWorker() throws Exception {
    startCluster(0);

    Result client = flinkRun("-d -p 2", BACKFILL).succeeds();
    start(flink.taskManager(), "taskmanager-0.log");
    start(flink.taskManager(), "taskmanager-1.log");

    assertThat(awaitEnd(jobOf(client)), is("FINISHED"));
    assertLoadedUpTo(100, "success");
  }

  @Test
  @Tag("slow")
  void oneJobHoldsEightWavesIntoALakeTableAndTwentyMoreFlows() throws Exception {
    edit(
        "connections.yml",
        "db: {",
        "lake: {connector: delta, root: " + folder.resolve("lake") + "}\ndb: {");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 't', strategy: 'merge') }} FROM {{ source('db', 't') }}");
    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('db', 'copy') }} SELECT id, id * 2 AS twice FROM {{ source('lake',"
            + " 't') }}");
    for (int flow = 1; flow < 20; flow++) {
      write(
          "pipelines/p" + flow + ".sql",
          "INSERT INTO {{ sink('db', 'numbers" + flow + "') }} SELECT " + flow + " AS n");
    }
    startCluster(0);
    flinkRun("-d -p 2", "run --until-caught-up").fails(1, "TM216", "has not started", "-Xss64m");
    stopCluster();
    Process jobManager = start(flink.jobManager("-Xss64m"), "jobmanager.log");
    start(flink.taskManager(), "taskmanager-0.log");
    start(flink.taskManager(), "taskmanager-1.log");
    flink.awaitSlots(2, jobManager);

    Result client = flinkRun("-d -p 2", "run --until-caught-up").succeeds();

    String state = awaitEnd(jobOf(client));
    assertThat(flink.get("/jobs/" + jobOf(client) + "/exceptions"), state, is("FINISHED"));
    assertLoadedUpTo(100, "success");
    assertThat(database.value("TABLE numbers19"), is("19"));
  }

  private static String jobOf(Result client) {
    return client.out().replaceFirst("(?s).*Submitted the job (\\w+).*", "$1");
  }

  @Test
  @Tag("slow")
  void aLoadThatFailsWhileItsClientWaitsIsAFailedJobToo() throws Exception {
    startCluster(1, RESTART_FOR_EVER);
    database.execute("ALTER TABLE copy ADD CHECK (id <> 5)");

    flinkRun("-p 1", "run").fails(1, "TM211");

    assertFailedWithOurMessage(json.readTree(flink.get("/jobs")).at("/jobs/0/id").asText());
  }

  @Test
  @Tag("slow")
  void verifyRunsOnTheClusterUnlessItIsDetached() throws Exception {
    startCluster(1);
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('db', 'same', strategy: 'merge') }} FROM {{ source('db', 't') }}");
    flinkRun("-p 1", "run --until-caught-up --parallel-slices 10").succeeds();
    database.execute("DELETE FROM same WHERE id = 7");

    flinkRun("-d", "verify").fails(2, "'verify' cannot be detached");
    flinkRun("-p 1", "verify --repair").succeeds().prints("1 missing");

    assertThat(database.rows("TABLE same ORDER BY id"), is(database.rows("TABLE t ORDER BY id")));
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(booleans = {false, true})
  void anApplicationEndsAsItsLoadDoes(boolean isRefused) throws Exception {
    if (isRefused) {
      refuseTheSecondWave();
    }
    configure();
    Path usrlib = Files.createDirectory(clusterFolder.resolve("usrlib"));
    Files.createSymbolicLink(usrlib.resolve(JAR.getFileName()), JAR);
    start(flink.taskManager(), "taskmanager-0.log");

    int exit = start(flink.application(commandLine(BACKFILL)), "jobmanager.log").waitFor();

    assertThat(Folders.read(clusterFolder.resolve("jobmanager.log")), exit == 0, is(!isRefused));
    assertLoadedUpTo(isRefused ? 40 : 100, isRefused ? "failed" : "success");
  }

  /** Returns the path of the uploaded jar in the REST API. */
  private String upload() throws IOException, InterruptedException {
    String head =
        "--edge\r\nContent-Disposition: form-data; name=\"jarfile\"; filename=\"tidemark.jar\"\r\n"
            + "Content-Type: application/java-archive\r\n\r\n";
    JsonNode answer =
        send(
            "/jars/upload",
            "multipart/form-data; boundary=edge",
            BodyPublishers.concat(
                BodyPublishers.ofString(head),
                BodyPublishers.ofFile(JAR),
                BodyPublishers.ofString("\r\n--edge--\r\n")));
    return "/jars/" + Path.of(answer.path("filename").asText()).getFileName();
  }

  private JsonNode post(String path) throws IOException, InterruptedException {
    String body = json.writeValueAsString(Map.of("programArgsList", commandLine(BACKFILL)));
    JsonNode answer = send(path, "application/json", BodyPublishers.ofString(body));
    assertThat(answer.toString(), answer.has("jobid"), is(path.endsWith("/run")));
    return answer;
  }

  private JsonNode send(String path, String type, HttpRequest.BodyPublisher body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(flink.rest(path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", type)
            .POST(body)
            .build();
    return json.readTree(
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
  }
}
