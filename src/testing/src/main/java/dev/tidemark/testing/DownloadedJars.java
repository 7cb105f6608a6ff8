package dev.tidemark.testing;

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

  /** The connector of {@code examples/connector}, as its own build made it. */
  public static Path exampleConnector() {
    return find("examples/target/built/connector/target/textfolder.jar");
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
