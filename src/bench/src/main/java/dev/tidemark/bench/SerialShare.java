package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.LakeVariant;
import dev.tidemark.testing.PostgresDb;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Measures how much of a backfill cannot be shared between workers. The backfill runs with one
 * worker, and all its time outside splits and prepare tasks counts as serial.
 */
record SerialShare(Orders orders) {
  void run() throws IOException, InterruptedException {
    measure("Iceberg", LakeVariant.ICEBERG.settings("lake"), "db.orders");
    measure("Delta", LakeVariant.DELTA.settings("lake"), "db.orders");
    PostgresDb target = orders.rig().server().newDatabase();
    // With this limit, no job reads while another one publishes, so the two parts can be told
    // apart.
    measure("PostgreSQL", target.settings() + ", max_concurrency: 1", "orders");
    orders.requireEqual(target);
  }

  private void measure(String name, String settings, String table)
      throws IOException, InterruptedException {
    Rig rig = orders.rig();
    orders.startOver(Backfill.WEEKLY);
    Path connections = rig.project().resolve("connections.yml");
    Folders.write(connections, Folders.read(connections) + "dst: {" + settings + "}\n");
    Folders.write(rig.project().resolve("project.yml"), "engine: {threads: 1}");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('dst', '"
            + table
            + "', strategy: 'merge') }} FROM {{ source('src', 'orders') }}");
    Path samples = rig.project().resolve("steps.txt");
    String agent = StepSampler.option(rig.project().resolve("sampler.jar"), samples);
    ProcessBuilder command = rig.tidemark(Backfill.PARALLEL);
    command.environment().merge("JAVA_OPTS", agent, (heap, added) -> heap + " " + added);
    Rig.Timed run = rig.time(command);
    Map<String, Double> steps = StepSampler.read(samples);
    double shared = steps.getOrDefault("readSplit", 0.0) + steps.getOrDefault("runTask", 0.0);
    double share = 1 - shared / run.seconds();
    Rig.say(
        "%s: %.1f s, of which %.1f s are serial (%.1f%%). At most %.1f times as fast with 10"
            + " workers, and %.1f with 100.",
        name,
        run.seconds(),
        run.seconds() - shared,
        100 * share,
        speedUp(share, 10),
        speedUp(share, 100));
    steps.forEach((step, seconds) -> Rig.say("  %-16s %6.2f s", step, seconds));
    Folders.delete(rig.project().resolve("project.yml"));
  }

  /** Amdahl's law. */
  private static double speedUp(double serial, int workers) {
    return 1 / (serial + (1 - serial) / workers);
  }
}
