package dev.tidemark.spi.spec;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.config.Secret;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code connections.yml}.
 *
 * @param secrets by the name of the setting
 * @param directory the project's, which relative paths start from
 */
public record ConnectionSpec(
    String name,
    String connector,
    Set<Capability> capabilities,
    Options options,
    Map<String, Secret> secrets,
    String directory)
    implements Serializable {
  public static final Option<Integer> MAX_CONCURRENCY =
      Option.of(
              "max_concurrency",
              OptionType.number(1, 1024),
              "The most splits that read from it, or stage rows in its tables, at once.")
          .orElse(8);
  public static final Option<String> PASSWORD =
      Option.secret("password", "Best given as `${NAME}`.");
  public static final Option<String> PASSWORD_FILE =
      Option.of("password_file", OptionType.PATH, "A file that holds the password.");

  /** A connector lists it among its connection options if its data can be in an object store. */
  public static final Option<String> STORAGE =
      Option.of(
          "storage",
          OptionType.NAME,
          "An `s3`, `gcs` or `azure` connection that holds the tables. Without it they are on a"
              + " disk.");

  /** An internal option that takes the named connection along to the workers. */
  private static final Option<ConnectionSpec> STORAGE_SPEC =
      Option.of(
          "storage_connection", new OptionType<>("a connection", node -> Optional.empty()), "");

  public static final List<Option<?>> OPTIONS =
      Option.withUnsupported(
          List.of(
              Option.custom("connector", "a name", "The kind of system."),
              Option.custom(
                  "entities", "a map", "For each entity, its `read:` and `write:` options."),
              MAX_CONCURRENCY,
              RetrySettings.OPTION),
          "rate_limit");

  /** Whether the connection's connector has a capability. */
  public boolean has(Capability capability) {
    return capabilities.contains(capability);
  }

  public @Nullable Secret password() {
    return secrets.get(PASSWORD.name());
  }

  public Path resolve(String path) {
    return Path.of(directory).resolve(path).normalize();
  }

  /** The connection that {@link #STORAGE} names. */
  public Optional<ConnectionSpec> storage() {
    return options.find(STORAGE_SPEC);
  }

  /** This connection, together with the connection that its {@link #STORAGE} names. */
  public ConnectionSpec withStorage(ConnectionSpec storage) {
    return new ConnectionSpec(
        name, connector, capabilities, options.with(STORAGE_SPEC, storage), secrets, directory);
  }

  public ConnectionSpec withOptions(Options other) {
    return new ConnectionSpec(name, connector, capabilities, other, secrets, directory);
  }
}
