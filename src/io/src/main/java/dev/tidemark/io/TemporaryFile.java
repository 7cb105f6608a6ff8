package dev.tidemark.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Creates temporary files on this machine's disk. */
public final class TemporaryFile {
  private TemporaryFile() {}

  /** The JVM's folder for temporary files. */
  public static Path folder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** Opens a file that is gone once it is closed, or its process is killed. */
  public static FileChannel in(Path folder) throws IOException {
    return FileChannel.open(
        Files.createTempFile(folder, ".tidemark-", ".tmp"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }
}
