package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.nio.file.Path;

/** The places where a password or a key can be. None of these holds the value. */
final class SecretLocations {
  private SecretLocations() {}

  /** The whole value of an environment variable. */
  record InVariable(String name, FileLine place) implements Secret {
    @Override
    public String reveal() {
      return EnvironmentVariables.require(name, place);
    }

    @Override
    public Origin origin() {
      return Origin.ENVIRONMENT;
    }
  }

  /** The contents of a file, without its last line break. */
  record InFile(String path, FileLine place) implements Secret {
    @Override
    public String reveal() {
      try {
        return ProjectFileReader.text(Path.of(path)).replaceFirst("\\n\\z", "");
      } catch (IOException e) {
        throw new TidemarkException(
            ErrorCode.UNREADABLE_PROJECT,
            "cannot read password_file: " + Problem.reason(e),
            place,
            "check the path, which is relative to the project");
      }
    }

    @Override
    public Origin origin() {
      return Origin.FILE;
    }
  }

  /** A setting of a connection, which is read again from the YAML file at {@code place}. */
  record InYaml(String directory, String connection, String key, FileLine place) implements Secret {
    @Override
    public String reveal() {
      ConfigNode.Mapping settings =
          YamlReader.read(Path.of(directory), place.file()).section(connection);
      return settings.get(key).orElse(null) instanceof ConfigNode.Scalar value
          ? EnvironmentVariables.expand(value.text(), place)
          : "";
    }

    @Override
    public Origin origin() {
      return Origin.PROJECT;
    }
  }
}
