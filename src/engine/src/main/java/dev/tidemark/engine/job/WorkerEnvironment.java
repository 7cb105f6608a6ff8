package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a job's workers are.
 *
 * @param workers how many splits can run at once
 * @param attached whether a launcher waits for the job
 * @param probes files and folders that a worker must see, or else it does not share them with the
 *     launcher
 */
public record WorkerEnvironment(
    int workers, boolean attached, ScratchFolder scratch, List<String> probes)
    implements Serializable {
  /** Names this JVM by its process and its machine. */
  public static String processName() {
    return ManagementFactory.getRuntimeMXBean().getName();
  }

  /** Refuses to work on a machine whose folders only have the same names as the launcher's. */
  public void requireMounts() {
    for (String proof : probes) {
      if (!Files.exists(Path.of(proof))) {
        throw new TidemarkException(
            ErrorCode.OUT_OF_REACH,
            "a worker cannot see " + proof,
            "mount that folder at the same path on the launcher and on every worker");
      }
    }
  }
}
