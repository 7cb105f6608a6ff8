package dev.tidemark.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The jars that the build downloads or makes for tests, and keeps off their class path. */
public final class DownloadedJars {
  private DownloadedJars() {}

  static Path s3Proxy() {
    return find("src/testing/target/s3proxy.jar");
  }

  /** Version 2, which Amazon EMR puts first on Spark's class path. */
  public static Path oldMariaDbDriver() {
    return find("src/testing/target/old-mariadb-driver.jar");
  }

  /** Puts the jar that the build of {@code examples/connector} made into a project's plugins. */
  public static Path addExampleConnector(Path project) {
    try {
      Path plugins = Files.createDirectories(project.resolve("plugins"));
      return Files.copy(
          find("examples/target/built/connector/target/textfolder.jar"),
          plugins.resolve("textfolder.jar"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path find(String jar) {
    for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve(jar))) {
        return folder.resolve(jar);
      }
    }
    throw new IllegalStateException(jar + " is missing: build without -Dquick");
  }
}
