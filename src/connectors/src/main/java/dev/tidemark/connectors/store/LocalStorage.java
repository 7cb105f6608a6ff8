package dev.tidemark.connectors.store;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.connector.Location;
import dev.tidemark.core.project.ConnectionSpec;
import java.nio.file.Path;
import java.util.List;

/** The settings of {@code localfiles}. */
public final class LocalStorage implements Storage {
  private static final Option<String> ROOT =
      Option.of("root", Shape.PATH, "The folder that paths start from, relative to the project.")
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
  public Location locate(ConnectionSpec connection) {
    return new Location.Folder(Path.of(connection.options().get(ROOT)));
  }

  @Override
  public Store store(ConnectionSpec connection) {
    return new LocalStore(
        connection.resolve(connection.options().get(ROOT)), Path.of(connection.directory()));
  }
}
