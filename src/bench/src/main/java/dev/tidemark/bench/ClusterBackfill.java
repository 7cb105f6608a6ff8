package dev.tidemark.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tidemark.testing.FirestoreEmulator;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Submits a backfill to a real cluster, kills a worker in the middle of it, and checks both sinks.
 */
record ClusterBackfill(Orders orders, LocalCluster cluster) {

  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    PostgresDb target = rig.server().newDatabase();
    Folders.write(
        rig.project().resolve("project.yml"), "state: {backend: postgres, connection: dst}");
    Folders.write(
        rig.project().resolve("connections.yml"),
        ("src: {"
                + orders.db().settings()
                + ", entities: {orders: {read: {sync: {mode: incremental, cursor: updated_at, "
                + Backfill.WEEKLY
                + "}}}}}\ndst: {"
                + target.settings()
                + "}\nlake: {connector: localfiles, root: "
                + rig.project().resolve("lake")
                + "}\n")
            .replace(PostgresServer.PASSWORD, "${PGPASSWORD}"));
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        """
        INSERT INTO [{{ sink('dst', 'orders', strategy: 'merge') }}, {{ sink('lake', 'orders', duplicates: 'accept') }}]
        SELECT * FROM {{ source('src', 'orders') }} WHERE length(email) > 0
        """);
    cluster.start();
    backfill();
    orders.requireEqual();
    orders.requireEqual(target);
    if (FirestoreEmulator.isAvailable()) {
      aggregateWithFirestore(target);
    }
  }

  private void backfill() throws IOException, InterruptedException {
    Process client =
        cluster
            .submit(
                false,
                "run",
                "--until-caught-up",
                "--parallel-slices",
                "18",
                "--log-format",
                "json")
            .start();
    Deque<String> tail = new ArrayDeque<>();
    boolean killed = false;
    try (BufferedReader lines = client.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        tail.add(line);
        JsonNode event =
            line.startsWith("{\"event\"")
                ? new ObjectMapper().readTree(line)
                : JsonNodeFactory.instance.objectNode();
        JsonNode workers = event.path("splitsByWorker");
        if (!killed && workers.size() == 2 && event.path("rows").asLong() > orders.rows() * 0.36) {
          String victim = workers.fieldNames().next();
          Rig.say(
              "After %,d rows, the splits read by each worker are %s. Killing %s.",
              event.path("rows").asLong(), workers, victim);
          cluster.killWorkerOf(Long.parseLong(victim.substring(0, victim.indexOf('@'))));
          cluster.makeUpForLoss();
          killed = true;
        } else if (event.has("message")) {
          Rig.say("warning %s: %s", event.path("code").asText(), event.path("message").asText());
        } else if (event.has("status") && workers.size() > 0) {
          Rig.say(
              "The run ended with %s after %.0f s, and the splits read are %s.",
              event.path("status").asText(), event.path("durationMs").asLong() / 1000.0, workers);
        }
      }
    }
    int exit = client.waitFor();
    Rig.require(
        exit == 0 && killed,
        (killed ? "the run failed:\n" : "two workers were never seen reading:\n")
            + tail.stream().skip(Math.max(0, tail.size() - 40)).collect(joining("\n")));
  }

  /**
   * Shows that Firestore, and the shared folder that whole-slice SQL needs, work on this classpath
   * too.
   */
  private void aggregateWithFirestore(PostgresDb target) throws IOException, InterruptedException {
    Rig rig = orders.rig();
    Folders.write(
        rig.project().resolve("project.yml"),
        "state: {backend: firestore, project: demo-tidemark, emulator: '"
            + FirestoreEmulator.address()
            + "'}");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('dst', 'total') }} SELECT count(*) AS n, sum(amount) AS amount FROM {{"
            + " source('dst', 'orders') }}");
    rig.time(cluster.submit(false, "run"));
    Rig.require(
        target
            .sql()
            .value("SELECT * FROM total")
            .equals(orders.db().sql().value("SELECT count(*), sum(amount) FROM orders")),
        "the aggregate is wrong");
    Rig.say(
        "An aggregate over the whole table, with state in the Firestore emulator, is right too.");
  }
}
