package dev.tidemark.bench;

import dev.tidemark.api.RunListener;
import dev.tidemark.api.RunRequest;
import dev.tidemark.api.RunResult;
import dev.tidemark.api.Tidemark;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.LakeVariant;
import dev.tidemark.testing.PostgresDb;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Measures how much of a backfill cannot be shared between workers. The backfill runs with one
 * worker, and everything but the reading and staging of splits counts as serial.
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
    Rig.Timed run =
        rig.time(
            rig.command(
                LocalCluster.JAVA,
                "-Xmx512m",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                SplitTimer.class.getName(),
                rig.project().toString()));
    double inSplits = Double.parseDouble(run.output().strip().replaceFirst("(?s).*\n", ""));
    double share = 1 - inSplits / run.seconds();
    Rig.say(
        "%s: %.1f s, of which %.1f s are serial (%.1f%%). At most %.1f times as fast with 10"
            + " workers, and %.1f with 100.",
        name,
        run.seconds(),
        run.seconds() - inSplits,
        100 * share,
        speedUp(share, 10),
        speedUp(share, 100));
    Folders.delete(rig.project().resolve("project.yml"));
  }

  /** Amdahl's law. */
  private static double speedUp(double serial, int workers) {
    return 1 / (serial + (1 - serial) / workers);
  }

  /** Runs the backfill, and prints the seconds from each split's first rows to its end, summed. */
  public static final class SplitTimer implements RunListener {
    private long nanos;
    private long splitStart;

    public static void main(String[] arguments) {
      SplitTimer timer = new SplitTimer();
      RunResult result =
          Tidemark.open(Path.of(arguments[0]))
              .run(RunRequest.all().untilCaughtUp().withParallelSlices(8), timer);
      Rig.require(result.exitCode() == 0, result.errors().toString());
      Rig.say("%f", timer.nanos / 1e9);
    }

    @Override
    public synchronized void rowsRead(String entity, long rows) {
      splitStart = splitStart == 0 ? System.nanoTime() : splitStart;
    }

    @Override
    public synchronized void splitsRead(String worker, int splits) {
      nanos += splitStart == 0 ? 0 : System.nanoTime() - splitStart;
      splitStart = 0;
    }
  }
}
