package dev.tidemark.connectors.files;

import dev.tidemark.io.LocalFileStore;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.nio.file.Path;
import java.util.List;

/** The {@code localfiles} connector, which reads and writes files on a local or mounted disk. */
public final class LocalFilesConnector extends FilesConnector {
  private static final Option<String> ROOT =
      Option.of(
              "root", OptionType.PATH, "The folder that paths start from, relative to the project.")
          .orElse(".");

  @Override
  public String name() {
    return "localfiles";
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(ROOT);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Folder(Path.of(connection.options().get(ROOT)));
  }

  @Override
  public FileStore store(ConnectionSpec connection) {
    return new LocalFileStore(
        connection.resolve(connection.options().get(ROOT)), Path.of(connection.directory()));
  }
}
