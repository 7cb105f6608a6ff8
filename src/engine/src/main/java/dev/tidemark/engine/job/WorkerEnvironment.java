package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * Describes the workers of a job, and the folders that they share with the launcher.
 *
 * @param workers how many splits can run at once
 * @param attached whether a launcher waits for the job
 * @param probes files and folders that a worker must see, to prove that it has the same mounts
 */
public record WorkerEnvironment(
    int workers, boolean attached, ScratchFolder scratch, List<String> probes)
    implements Serializable {
  /** Identifies this JVM by its process id and host name. */
  public static String processName() {
    return ManagementFactory.getRuntimeMXBean().getName();
  }

  /**
   * Throws if the runner has interrupted this thread, as Flink does before it restarts a job. A
   * step that failed only for that reason must not be reported as a failure of the load.
   */
  public static void requireNotInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the runner has stopped this step");
    }
  }

  /** Fails if this worker does not have the same folders mounted as the launcher. */
  public void requireMounts() {
    for (String probe : probes) {
      if (!Files.exists(Path.of(probe))) {
        throw new TidemarkException(
            ErrorCode.OUT_OF_REACH,
            "a worker cannot see " + probe,
            "mount that folder at the same path on the launcher and on every worker");
      }
    }
  }
}
