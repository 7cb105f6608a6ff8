package dev.tidemark.core.config;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a password or a key can be found. It never holds the value, so it is safe in a job graph.
 */
public sealed interface Secret extends Serializable {
  /** The settings of a connection that are secrets. */
  List<String> KEYS = List.of("password", "access_key", "secret_key");

  /** Looks the value up, on whichever machine calls this. */
  String reveal();

  /** The whole value of an environment variable. */
  record Variable(String name, FileLine place) implements Secret {
    @Override
    public String reveal() {
      return EnvironmentVariables.require(name, place);
    }
  }

  /** The contents of a file, less its last line break. */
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
  }

  /** A setting of a connection, read again from the project file at {@code place}. */
  record Written(String directory, String connection, String key, FileLine place)
      implements Secret {
    @Override
    public String reveal() {
      ConfigNode.Mapping settings =
          YamlReader.read(Path.of(directory), place.file()).section(connection);
      return settings.get(key).orElse(null) instanceof ConfigNode.Scalar value
          ? EnvironmentVariables.expand(value.text(), place)
          : "";
    }
  }
}
