package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;

/**
 * Kills real runs at random moments while writers are busy, then compares three sinks with the
 * source.
 */
final class Soak {
  private static final int START_UP_MILLIS = 4000;
  private static final int LOADING_MILLIS = 1000;

  private final Rig rig;
  private final Random random;
  private int recoveries;

  Soak(Rig rig, Random random) {
    this.rig = rig;
    this.random = random;
  }

  void run(int kills) throws IOException, InterruptedException {
    SoakProject project = new SoakProject(rig, random);
    for (int killed = 0; killed < kills; ) {
      if (runAndKill() && ++killed % 20 == 0) {
        Rig.say("%d kills, %d open commits recovered", killed, recoveries);
      }
    }
    Rig.say(
        "%d kills, of which %d left a commit open for a later run to recover.", kills, recoveries);
    project.finish();
  }

  /** Most of a short run is the JVM's start, so four kills in five wait for the first rows. */
  private boolean runAndKill() throws IOException, InterruptedException {
    Path log = rig.project().resolve("run.log");
    Process process =
        rig.tidemark(
                "run",
                "--until-caught-up",
                "--parallel-slices",
                Integer.toString(1 + random.nextInt(8)),
                "--log-format",
                "json")
            .redirectOutput(log.toFile())
            .start();
    boolean waits = random.nextInt(5) > 0;
    while (waits && process.isAlive() && !Folders.read(log).contains("node_progress")) {
      Thread.sleep(10);
    }
    boolean isKilled =
        Rig.killAfter(process, random.nextInt(waits ? LOADING_MILLIS : START_UP_MILLIS), log);
    recoveries += Folders.read(log).contains("TM505") ? 1 : 0;
    return isKilled;
  }
}
