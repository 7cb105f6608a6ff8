package dev.tidemark.api;

import static java.util.Objects.requireNonNull;

import dev.tidemark.project.ProjectFiles;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A project that {@link Tidemark.Builder} made, seen as the files that it stands for. */
record ProjectInCode(
    Path directory,
    ConfigNode.Mapping settings,
    ConfigNode.Mapping connections,
    Map<String, String> pipelines)
    implements ProjectFiles {
  @Override
  public ConfigNode.Mapping yaml(String name) {
    return name.equals(ProjectSettings.FILE) ? settings : connections;
  }

  @Override
  public String text(String name) {
    return requireNonNull(pipelines.get(name));
  }

  @Override
  public List<String> list(String folder, String extension) {
    return folder.equals("pipelines") ? List.copyOf(pipelines.keySet()) : List.of();
  }

  @Override
  public Optional<Problem> warning(String name) {
    return Optional.empty();
  }

  @Override
  public Secret secret(String connection, String key, ConfigNode.Scalar value) {
    return new GivenSecret(value.text(), value.place());
  }

  /**
   * It holds its value. That never leaves this process, because a cluster is refused such a secret.
   */
  private record GivenSecret(String text, FileLine place) implements Secret {
    @Override
    public String reveal() {
      return EnvironmentVariables.expand(text, place);
    }

    @Override
    public Origin origin() {
      return Origin.PROJECT;
    }

    @Override
    public String toString() {
      return "a secret of " + place;
    }
  }
}
