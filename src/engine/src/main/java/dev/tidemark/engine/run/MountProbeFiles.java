package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Identifiers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Empty files that the launcher keeps in shared folders while a flow runs. A worker that cannot see
 * them does not have the same folders mounted.
 */
final class MountProbeFiles implements AutoCloseable {
  private final List<Path> files;

  /** Also removes the probe files that a killed run left for the same flow. */
  MountProbeFiles(List<Path> folders, Flow flow, RunIdentity run) {
    String prefix = ".tidemark-" + Identifiers.digest(flow.mainKey()) + "-";
    files = folders.stream().map(folder -> folder.resolve(prefix + run.id())).toList();
    for (Path folder : folders) {
      StagedFile.createFolder(folder);
      StagedFile.deleteAll(folder, name -> name.startsWith(prefix));
      try {
        Files.createFile(folder.resolve(prefix + run.id()));
      } catch (IOException e) {
        throw StagedFile.failed(folder, e);
      }
    }
  }

  List<Path> files() {
    return files;
  }

  @Override
  public void close() {
    for (Path file : files) {
      StagedFile.deleteAll(requireNonNull(file.getParent()), file.getFileName().toString()::equals);
    }
  }
}
