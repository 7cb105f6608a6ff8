package dev.tidemark.engine.run;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Identifiers;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Empty files that are kept in shared folders while a flow runs. A worker that cannot see them does
 * not have the same folders mounted as the launcher.
 *
 * @param prefix starts the name of the flow's probe files in every run
 */
public record MountProbeFiles(List<String> folders, String prefix, String run)
    implements AutoCloseable, Serializable {
  static MountProbeFiles of(List<Path> folders, Flow flow, RunIdentity run) {
    String prefix = ".tidemark-" + Identifiers.digest(flow.mainKey()) + "-";
    return new MountProbeFiles(folders.stream().map(Path::toString).toList(), prefix, run.id());
  }

  List<Path> files() {
    return folders.stream().map(folder -> Path.of(folder, prefix + run)).toList();
  }

  /** Removes the probe files that a killed run left for the same flow. */
  void removeOfOtherRuns() {
    folders.forEach(
        folder -> StagedFile.deleteAll(Path.of(folder), name -> name.startsWith(prefix)));
  }

  void create() {
    for (String folder : folders) {
      StagedFile.createFolder(Path.of(folder));
      try {
        Files.createFile(Path.of(folder, prefix + run));
      } catch (IOException e) {
        throw StagedFile.failed(Path.of(folder), e);
      }
    }
  }

  @Override
  public void close() {
    folders.forEach(folder -> StagedFile.deleteAll(Path.of(folder), (prefix + run)::equals));
  }
}
