package dev.tidemark.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Submits a backfill with a client that exits at once: first into a target that refuses a row. */
record DetachedBackfill(Orders orders, LocalCluster cluster) {
  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    PostgresDb target = rig.server().newDatabase();
    orders.startOver(Backfill.WEEKLY);
    Path connections = rig.project().resolve("connections.yml");
    Folders.write(connections, Folders.read(connections) + "dst: {" + target.settings() + "}\n");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('dst', 'orders', strategy: 'merge') }} FROM {{ source('src', 'orders')"
            + " }}");
    cluster.shareProject();
    rig.time(rig.tidemark("run"));
    target
        .sql()
        .execute(
            "ALTER TABLE orders ADD CONSTRAINT no_half CHECK (order_id <> "
                + orders.rows() / 2
                + ")");
    cluster.start();

    backfill("failed");
    Rig.require(cluster.lastFailure().contains("no_half"), "the console does not show the failure");
    Rig.say(
        "The cluster shows it as failed, with Tidemark's message. %s rows were kept.",
        target.sql().value("SELECT count(*) FROM orders"));

    target.sql().execute("ALTER TABLE orders DROP CONSTRAINT no_half");
    backfill("success");
    orders.requireEqual(target);
  }

  private void backfill(String expected) throws IOException, InterruptedException {
    Rig.Timed client = orders.rig().time(cluster.submit(true, Backfill.PARALLEL));
    Rig.require(cluster.isBusy(), "the load did not outlive its client: " + client.output());
    long start = System.nanoTime();
    while (cluster.isBusy()) {
      Thread.sleep(200);
    }
    JsonNode run = cluster.lastRun();
    Rig.say(
        "The client exited after %.0f s, and the run ended with '%s' %d s later.",
        client.seconds(),
        run.path("status").asText(),
        Duration.ofNanos(System.nanoTime() - start).toSeconds());
    Rig.require(run.path("status").asText().equals(expected), run.toString());
  }
}
