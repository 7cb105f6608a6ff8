package dev.tidemark.connectors.store;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.connector.DataLocation;
import dev.tidemark.core.project.ConnectionSpec;
import java.nio.file.Path;
import java.util.List;

/** The settings of {@code localfiles}. */
public final class LocalFilesConnector implements Storage {
  private static final Option<String> ROOT =
      Option.of(
              "root", OptionType.PATH, "The folder that paths start from, relative to the project.")
          .orElse(".");

  @Override
  public String name() {
    return "localfiles";
  }

  @Override
  public List<Option<?>> options() {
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
