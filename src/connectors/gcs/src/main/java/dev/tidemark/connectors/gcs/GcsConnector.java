package dev.tidemark.connectors.gcs;

import dev.tidemark.connectors.files.FilesConnector;
import dev.tidemark.connectors.store.ObjectOptions;
import dev.tidemark.connectors.store.ObjectStore;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code gcs} connector, which reads and writes files in Google Cloud Storage. */
public final class GcsConnector extends FilesConnector {
  static final String SCHEME = "gs";

  private static final Option<String> AUTH =
      Option.of(
              "auth",
              OptionType.oneOf("adc", "service_account"),
              "If absent: `service_account` with a `key_file`, else no credentials with an"
                  + " `endpoint`, else `adc`.")
          .unsupported("hmac");
  private static final Option<String> KEY_FILE =
      Option.of(
          "key_file", OptionType.PATH, "A service account's JSON key, relative to the project.");

  /**
   * The settings of a client. Connections with equal settings share one client.
   *
   * @param adc whether to use the application default credentials
   */
  record Settings(boolean adc, @Nullable Path keyFile, @Nullable URI endpoint, Duration timeout) {}

  @Override
  public String name() {
    return "gcs";
  }

  @Override
  public Optional<String> uriScheme() {
    return Optional.of(SCHEME);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(
        ObjectOptions.ROOT, AUTH, KEY_FILE, ObjectOptions.ENDPOINT, ObjectOptions.TIMEOUT);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    Options options = connection.options();
    return new DataLocation.Bucket(
        ObjectOptions.address(ObjectOptions.endpoint(options, "https")),
        options.find(KEY_FILE).map(Path::of).orElse(null));
  }

  @Override
  public FileStore store(ConnectionSpec connection) {
    Options options = connection.options();
    String auth = options.find(AUTH).orElse("");
    if (auth.equals("adc")) {
      options.refuse("to 'auth: service_account'", KEY_FILE);
    } else if (!auth.isEmpty() && !options.has(KEY_FILE)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'auth: service_account' needs 'key_file'",
          options.placeOf(AUTH),
          "add the path of the account's JSON key, or use 'auth: adc'");
    }
    Optional<URI> endpoint = ObjectOptions.endpoint(options, "https");
    Path keyFile = options.find(KEY_FILE).map(connection::resolve).orElse(null);
    boolean adc = auth.equals("adc") || (!options.has(KEY_FILE) && endpoint.isEmpty());
    Duration timeout = options.get(ObjectOptions.TIMEOUT);
    Settings settings = new Settings(adc, keyFile, endpoint.orElse(null), timeout);
    return new ObjectStore(SCHEME, options, () -> GcsObjectClient.of(settings));
  }
}
