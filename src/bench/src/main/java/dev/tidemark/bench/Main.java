package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Started by {@code src/bench/run}, in the root of the checkout. Exits with 1 if a result is wrong.
 */
public final class Main {
  private static final List<String> SPEED = List.of("parquet", "csv", "postgres", "small");
  private static final String ONE =
      "speed|parquet|csv|postgres|small|engines|shapes|mariadb|partitions|sliced|sliced-mysql|backfill|cdc|soak|cdc-soak|csv-files|parquet-files|(flink|spark)(-detached|-soak)?|beam|mirror|shards|keyless|serial|lake-flink|lake-load|lake-merge|lake-large|lake-soak|lake-cdc-soak";

  private final Rig rig;
  private final List<String> line;
  private @Nullable Orders orders;

  private Main(Rig rig, List<String> line) {
    this.rig = rig;
    this.line = line;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (!String.join(" ", arguments)
        .matches("(" + ONE + ")(,(" + ONE + "))*( [1-9]\\d{0,8}){0,2}")) {
      System.err.println(
          "usage: src/bench/run WORKLOAD[,WORKLOAD...] [NUMBER [NUMBER]]; the top of that script"
              + " lists them");
      System.exit(2);
    }
    Path folder = Files.createTempDirectory("tidemark-bench");
    Rig.say("Working in %s, which is kept if anything goes wrong", folder);
    Main main =
        new Main(new Rig(PostgresServer.start("max_wal_size = 4GB\n"), folder), List.of(arguments));
    for (String workload : arguments[0].replace("speed", String.join(",", SPEED)).split(",", -1)) {
      main.run(workload);
    }
    Folders.delete(folder);
  }

  private int number(int place, int usual) {
    return line.size() > place ? Integer.parseInt(line.get(place)) : usual;
  }

  private Orders orders(int usualRows) throws IOException, InterruptedException {
    if (orders == null) {
      orders = Orders.create(rig, number(1, usualRows));
    }
    return orders;
  }

  private void run(String workload) throws IOException, InterruptedException {
    int rounds = number(2, 5);
    int rows = 5_000_000;
    switch (workload) {
      case "parquet" -> new Speed(orders(rows), rounds).parquet();
      case "csv" -> new Speed(orders(rows), rounds).csv();
      case "postgres" -> new Speed(orders(rows), rounds).postgres();
      case "engines" -> new Speed(orders(rows), rounds).engines();
      case "small" -> new SmallRuns(rig, rounds).run();
      case "shapes" -> new Shapes(rig, rounds).run();
      case "mariadb" -> new MariaDbLoad(orders(rows), rounds).run();
      case "partitions" -> new PartitionedLoad(orders(rows), rounds).run();
      case "sliced" -> SlicedMerge.intoPostgres(orders(rows), rounds);
      case "sliced-mysql" -> SlicedMerge.intoMySql(orders(rows), rounds);
      case "beam" -> new BeamLoad(orders(rows), rounds).run();
      case "mirror" -> new ContinuousMirror(rig).run(number(1, 30));
      case "shards" -> new ShardedMerge(rig, number(1, 10_000), rounds).run();
      case "keyless" -> new KeylessLoad(orders(rows), rounds).run();
      case "serial" -> new SerialShare(orders(50_000_000)).run();
      case "backfill" -> new Backfill(orders(rows)).run(rounds);
      case "cdc" -> new ChangeLoad(orders(rows)).run(rounds);
      case "lake-load" -> new LakeLoad(orders(rows), rounds).firstLoad();
      case "lake-merge" -> new LakeLoad(orders(rows), rounds).merge();
      case "lake-large" -> new LakeLoad(orders(50_000_000), 1).largeMerge();
      case "lake-soak", "lake-cdc-soak" ->
          new LakeSoak(rig, new Random(number(2, 1)), workload.contains("cdc")).run(number(1, 200));
      case "cdc-soak" -> new ChangeSoak(rig, new Random(number(2, 1))).run(number(1, 50));
      case "soak" -> new Soak(rig, new Random(number(2, 1))).run(number(1, 200));
      case "csv-files", "parquet-files" ->
          new FolderLoad(rig, workload.replace("-files", "")).run(number(1, 100_000), rounds);
      case "lake-flink" -> {
        try (FlinkCluster cluster = new FlinkCluster(rig)) {
          new LakeClusterMerge(orders(300_000), cluster).run();
        }
      }
      default -> runOnCluster(workload);
    }
    if (workload.matches("postgres|cdc|partitions|keyless|lake-flink|lake-merge|lake-large")) {
      // Those have changed the table.
      orders = null;
    }
  }

  private void runOnCluster(String workload) throws IOException, InterruptedException {
    boolean soaks = workload.endsWith("-soak");
    // With two restarts, the soak meets both restarted jobs and jobs that have failed. A restart
    // before Flink has noticed the dead task manager would fail again.
    String[] restarts = {
      "restart-strategy.type: fixed-delay",
      "restart-strategy.fixed-delay.attempts: 2",
      "restart-strategy.fixed-delay.delay: 7 s"
    };
    try (LocalCluster cluster =
        workload.startsWith("flink")
            ? new FlinkCluster(rig, soaks ? restarts : new String[0])
            : new SparkCluster(rig)) {
      if (soaks) {
        new ClusterSoak(rig, cluster, new Random(number(2, 1))).run(number(1, 50));
      } else if (workload.endsWith("-detached")) {
        new DetachedBackfill(orders(1_500_000), cluster).run();
      } else {
        new ClusterBackfill(orders(1_500_000), cluster).run();
      }
    }
  }
}
