package dev.tidemark.core.config;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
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
  record Variable(String name, Place place) implements Secret {
    @Override
    public String reveal() {
      return Environment.require(name, place);
    }
  }

  /** The contents of a file, less its last line break. */
  record InFile(String path, Place place) implements Secret {
    @Override
    public String reveal() {
      try {
        return ProjectFile.text(Path.of(path)).replaceFirst("\\n\\z", "");
      } catch (IOException e) {
        throw new TidemarkException(
            Code.UNREADABLE_PROJECT,
            "cannot read password_file: " + Problem.reason(e),
            place,
            "check the path, which is relative to the project");
      }
    }
  }

  /** A setting of a connection, read again from the project file at {@code place}. */
  record Written(String directory, String connection, String key, Place place) implements Secret {
    @Override
    public String reveal() {
      Node.Mapping settings = Yaml.read(Path.of(directory), place.file()).section(connection);
      return settings.get(key).orElse(null) instanceof Node.Scalar value
          ? Environment.expand(value.text(), place)
          : "";
    }
  }
}
