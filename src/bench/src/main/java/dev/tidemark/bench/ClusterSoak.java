package dev.tidemark.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * Kills the workers of a real cluster in the middle of their jobs while writers are busy, and then
 * compares three sinks with the source. Every second run is detached.
 */
record ClusterSoak(Rig rig, LocalCluster cluster, Random random) {
  /** Most small jobs commit within this time after they have created their stage. */
  private static final int LOADING_MILLIS = 2500;

  private static final String STAGES =
      "SELECT tablename FROM pg_tables WHERE tablename LIKE 'tidemark_stage%'";

  void run(int kills) throws IOException, InterruptedException {
    SoakProject project = new SoakProject(rig, random);
    cluster.shareProject();
    Path pipeline = rig.project().resolve("pipelines/events.sql");
    Folders.write(
        pipeline,
        Folders.read(pipeline).replace("'appended',", "'appended', publish_connections: 2,"));
    cluster.start();
    Map<String, Integer> endings = new TreeMap<>();
    int killed = 0;
    for (int run = 0; killed < kills; run++) {
      boolean detaches = run % 2 == 1;
      Set<String> stages = new HashSet<>(project.target().sql().rows(STAGES));
      Process client = submit(detaches);
      BooleanSupplier isRunning = () -> client.isAlive() || cluster.isBusy();
      // A run survives a few kills. After those it is left to end, so that the load makes progress.
      for (int left = 1 + random.nextInt(3);
          left > 0 && awaitNewStage(project, stages, isRunning);
          left--) {
        Thread.sleep(random.nextInt(LOADING_MILLIS));
        if (isRunning.getAsBoolean()) {
          cluster.killAnyWorker(random);
          stages.addAll(project.target().sql().rows(STAGES));
          killed++;
        }
      }
      while (isRunning.getAsBoolean()) {
        Thread.sleep(200);
      }
      endings.merge((detaches ? "detached " : "attached ") + ending(client), 1, Integer::sum);
      Rig.say("%d kills; the runs so far are %s", killed, endings);
    }
    project.finish();
  }

  private Process submit(boolean detaches) throws IOException {
    String parallel = Integer.toString(20 + random.nextInt(20));
    return cluster
        .submit(detaches, "run", "--max-runs", "60", "--parallel-slices", parallel)
        .redirectOutput(rig.project().resolve("run.log").toFile())
        .start();
  }

  /** Returns false if the run ends first. */
  private static boolean awaitNewStage(
      SoakProject project, Set<String> seen, BooleanSupplier isRunning)
      throws InterruptedException {
    while (isRunning.getAsBoolean()) {
      if (seen.addAll(project.target().sql().rows(STAGES))) {
        return true;
      }
      Thread.sleep(100);
    }
    return false;
  }

  /** A run may give up on its cluster. Any other error is a fault. */
  private String ending(Process client) throws IOException, InterruptedException {
    String output = Folders.read(rig.project().resolve("run.log"));
    Rig.require(
        client.exitValue() == 0 || output.contains("error TM216"), "a run failed: " + output);
    JsonNode last = cluster.lastRun();
    Rig.require(
        last.findValuesAsText("code").stream().allMatch("TM216"::equals), "a run failed: " + last);
    return last.path("status").asText();
  }
}
