package dev.tidemark.api;

import static java.util.Objects.requireNonNull;

import dev.tidemark.project.ProjectFiles;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A project that {@link Tidemark.Builder} made, seen as the files that it stands for. */
record ProjectInCode(
    Path directory,
    ConfigNode.Mapping settings,
    ConfigNode.Mapping connections,
    Map<String, String> pipelines)
    implements ProjectFiles {
  @Override
  public ConfigNode.Mapping yaml(String name) {
    if (name.equals(MirrorSpec.FILE)) {
      return ConfigNode.Mapping.empty(FileLine.of(name));
    }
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
    UUID id = GivenSecret.IDS.computeIfAbsent(value.text(), text -> UUID.randomUUID());
    return new GivenSecret(id, value.place());
  }

  /**
   * A job is serialized for the workers, and must not hold a secret. So the value stays in this
   * process.
   */
  private record GivenSecret(UUID id, FileLine place) implements Secret {
    private static final Map<String, UUID> IDS = new ConcurrentHashMap<>();

    @Override
    public String reveal() {
      for (Map.Entry<String, UUID> known : IDS.entrySet()) {
        if (known.getValue().equals(id)) {
          return EnvironmentVariables.expand(known.getKey(), place);
        }
      }
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          "a secret that is given in code is never sent to remote workers",
          place,
          "give it as ${NAME}, and set that variable on the workers");
    }

    @Override
    public Origin origin() {
      return Origin.PROJECT;
    }
  }
}
