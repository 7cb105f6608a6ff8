package dev.tidemark.project;

import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A project that is a folder. */
public record ProjectFolder(Path directory) implements ProjectFiles {
  /** Refuses a folder that holds no project. */
  public ProjectFolder {
    directory = directory.toAbsolutePath().normalize();
    for (String file : List.of(ConnectionCatalog.FILE, ProjectSettings.FILE, MirrorSpec.FILE)) {
      // Notepad adds .txt to a name, and Explorer then hides it.
      for (String near : List.of(file + ".txt", file.replace(".yml", ".yaml"))) {
        if (Files.exists(directory.resolve(near)) && Files.notExists(directory.resolve(file))) {
          throw new TidemarkException(
              ErrorCode.UNREADABLE_PROJECT,
              "a file of this name is not read",
              FileLine.of(near),
              "rename it to " + file);
        }
      }
    }
    if (!Files.isRegularFile(directory.resolve(ConnectionCatalog.FILE))) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "there is no " + ConnectionCatalog.FILE + " in " + directory,
          "name the project's folder with --project, or make one with 'tidemark init DIR'");
    }
  }

  @Override
  public ConfigNode.Mapping yaml(String name) {
    boolean isLeftOut =
        List.of(ProjectSettings.FILE, MirrorSpec.FILE).contains(name)
            && !Files.exists(directory.resolve(name));
    return isLeftOut
        ? ConfigNode.Mapping.empty(FileLine.of(name))
        : YamlReader.read(directory, name);
  }

  @Override
  public String text(String name) {
    return ProjectFileReader.read(directory, name);
  }

  @Override
  public Optional<Problem> warning(String name) {
    return ProjectFileReader.warning(directory, name);
  }

  @Override
  public Secret secret(String connection, String key, ConfigNode.Scalar value) {
    return new SecretLocations.InYaml(directory.toString(), connection, key, value.place());
  }

  @Override
  public List<String> list(String folder, String extension) {
    return list(directory, folder, extension);
  }

  static List<String> list(Path directory, String folder, String extension) {
    if (!Files.isDirectory(directory.resolve(folder))) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(directory.resolve(folder), FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> directory.relativize(path).toString().replace(File.separatorChar, '/'))
          .filter(name -> name.matches("(?is).*\\." + extension) && !name.contains("/."))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "cannot list the folder: " + e.getMessage(),
          FileLine.of(folder),
          "check its permissions and links");
    }
  }
}
