package dev.tidemark.spi;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a connection's data is. */
public sealed interface DataLocation {
  /**
   * On a server, at {@code host:port}.
   *
   * @param driverJars that it is opened with, as the project writes their paths
   */
  record Host(String address, List<Path> driverJars) implements DataLocation {
    public Host(String address) {
      this(address, List.of());
    }
  }

  /** Under a folder, as the project writes its path. */
  record Folder(Path root) implements DataLocation {}

  /**
   * In an object store.
   *
   * @param address of its endpoint, as {@code host:port}; empty for a cloud's own
   * @param keyFile that it is opened with, as the project writes its path
   */
  record Bucket(String address, @Nullable Path keyFile) implements DataLocation {}

  /** In a file that only one machine may open. */
  record Embedded() implements DataLocation {}
}
