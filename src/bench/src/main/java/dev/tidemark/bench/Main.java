package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/**
 * Started by {@code src/bench/run}, in the root of the checkout. Exits with 1 if a result is wrong.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> line = List.of(arguments);
    if (!String.join(" ", line)
        .matches(
            "(parquet|postgres|backfill|cdc|soak|cdc-soak|csv-files|parquet-files)("
                + " [1-9]\\d{0,8}){0,2}|(flink|spark)( [1-9]\\d{0,8})?")) {
      System.err.println(
          "usage: src/bench/run parquet|postgres|backfill|cdc [ROWS [ROUNDS]], flink|spark [ROWS],"
              + " csv-files|parquet-files [FILES [ROUNDS]], or soak|cdc-soak [KILLS [SEED]]");
      System.exit(2);
    }
    boolean isSoak = line.get(0).endsWith("soak");
    int first =
        line.size() > 1
            ? Integer.parseInt(line.get(1))
            : switch (line.get(0)) {
              case "soak" -> 200;
              case "cdc-soak" -> 50;
              case "flink", "spark" -> 1_500_000;
              case "csv-files", "parquet-files" -> 100_000;
              default -> 5_000_000;
            };
    int second = line.size() > 2 ? Integer.parseInt(line.get(2)) : isSoak ? 1 : 5;
    Path folder = Files.createTempDirectory("tidemark-bench");
    Rig.say("Working in %s, which is kept if anything goes wrong", folder);
    Rig rig = new Rig(PostgresServer.start("max_wal_size = 4GB\n"), folder);
    switch (line.get(0)) {
      case "parquet" -> new ParquetLoad(Orders.create(rig, first)).run(second);
      case "postgres" -> new PostgresLoad(Orders.create(rig, first)).run(second);
      case "cdc" -> new ChangeLoad(Orders.create(rig, first)).run(second);
      case "cdc-soak" -> new ChangeSoak(rig, new Random(second)).run(first);
      case "backfill" -> new Backfill(Orders.create(rig, first)).run(second);
      case "csv-files", "parquet-files" ->
          new FolderLoad(rig, line.get(0).replace("-files", "")).run(first, second);
      case "flink", "spark" -> {
        try (LocalCluster cluster =
            line.get(0).equals("flink") ? new FlinkCluster(rig) : new SparkCluster(rig)) {
          new ClusterBackfill(Orders.create(rig, first), cluster).run();
        }
      }
      default -> new Soak(rig, new Random(second)).run(first);
    }
    Folders.delete(folder);
  }
}
