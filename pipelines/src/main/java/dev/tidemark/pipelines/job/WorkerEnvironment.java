package dev.tidemark.pipelines.job;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.TidemarkException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a job's workers are.
 *
 * @param workers how many splits can run at once
 * @param attached whether a launcher waits for the job
 * @param proofs files and folders that a worker must see, or else it does not share them with the
 *     launcher
 */
public record WorkerEnvironment(
    int workers, boolean attached, ScratchFolder scratch, List<String> proofs)
    implements Serializable {
  /** Refuses to work on a machine whose folders only have the same names as the launcher's. */
  public void requireShared() {
    for (String proof : proofs) {
      if (!Files.exists(Path.of(proof))) {
        throw new TidemarkException(
            ErrorCode.OUT_OF_REACH,
            "a worker cannot see " + proof,
            null,
            "mount that folder at the same path on the launcher and on every worker");
      }
    }
  }
}
