package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The files of a project, which are in a folder or are given by a program. */
public interface ProjectFiles {
  /** The folder that relative paths start from, and that local state is kept in. */
  Path directory();

  /**
   * The contents of a YAML file. {@code name} is relative to the project, as all names here are.
   */
  ConfigNode.Mapping yaml(String name);

  String text(String name);

  /** The files at any depth under a folder whose extensions match a pattern, in order. */
  List<String> list(String folder, String extension);

  /** A warning about how a file was read, if there is one. */
  Optional<Problem> warning(String name);

  /** A secret whose value stands in the settings of a connection. */
  Secret secret(String connection, String key, ConfigNode.Scalar value);
}
