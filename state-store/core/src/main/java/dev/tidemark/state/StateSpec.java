package dev.tidemark.state;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a project's state is kept, as {@code state:} in {@code project.yml} says.
 *
 * @param backend the name of a {@link StateStoreFactory}
 * @param connection the connection that {@link #CONNECTION} names, if the backend takes one
 * @param directory the project's folder
 */
public record StateSpec(
    String backend, Options options, @Nullable ConnectionSpec connection, String directory)
    implements Serializable {
  /** The option of a store that needs a connection. The connector must have the store's name. */
  public static final Option<String> CONNECTION =
      Option.of(
          "connection",
          OptionType.NAME,
          "For a database server: a connection of `connections.yml`.");
}
