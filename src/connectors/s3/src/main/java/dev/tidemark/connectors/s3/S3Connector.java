package dev.tidemark.connectors.s3;

import static dev.tidemark.connectors.store.ObjectOptions.ENDPOINT;
import static dev.tidemark.connectors.store.ObjectOptions.ROOT;
import static dev.tidemark.connectors.store.ObjectOptions.TIMEOUT;

import dev.tidemark.connectors.files.FilesConnector;
import dev.tidemark.connectors.store.ObjectOptions;
import dev.tidemark.connectors.store.ObjectStore;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code s3} connector, which reads and writes files in Amazon S3 or a compatible server. */
public final class S3Connector extends FilesConnector {
  static final String SCHEME = "s3";

  private static final Option<String> ACCESS_KEY =
      Option.secret(
          "access_key", "Best given as `${NAME}`. With no keys, the SDK's default chain is used.");
  private static final Option<String> SECRET_KEY =
      Option.secret("secret_key", "Best given as `${NAME}`.");
  private static final Option<String> REGION =
      Option.of(
          "region",
          OptionType.scalar(
              "a region such as eu-west-1",
              text ->
                  Optional.of(text).filter(name -> name.matches("[A-Za-z0-9][A-Za-z0-9-]{0,62}"))),
          "`AWS_REGION` or the profile's if absent, else `us-east-1`.");
  private static final Option<String> URL_STYLE =
      Option.of(
          "url_style",
          OptionType.oneOf("path", "vhost"),
          "Whether the bucket is named in the path or in the host. `path` with an `endpoint`, else"
              + " `vhost`.");
  private static final Option<Boolean> USE_SSL =
      Option.of(
              "use_ssl",
              OptionType.FLAG,
              "Whether an `endpoint` with no scheme is reached over TLS.")
          .orElse(true);

  /** The settings of a client. Connections with equal settings share one client. */
  record Settings(
      @Nullable String accessKey,
      @Nullable String secretKey,
      @Nullable String region,
      @Nullable URI endpoint,
      boolean pathStyle,
      Duration timeout) {
    /** Hides the keys, because some servers repeat a request's credentials in their response. */
    String withoutKeys(String text) {
      return accessKey == null || secretKey == null
          ? text
          : text.replace(secretKey, "***").replace(accessKey, "***");
    }

    @Override
    public String toString() {
      return "the settings of an s3 connection";
    }
  }

  @Override
  public String name() {
    return "s3";
  }

  @Override
  public Optional<String> uriScheme() {
    return Optional.of(SCHEME);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(ROOT, ACCESS_KEY, SECRET_KEY, REGION, ENDPOINT, URL_STYLE, USE_SSL, TIMEOUT);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Bucket(ObjectOptions.address(endpoint(connection.options())), null);
  }

  @Override
  public FileStore store(ConnectionSpec connection) {
    Options options = connection.options();
    if (connection.secrets().containsKey(ACCESS_KEY.name())
        != connection.secrets().containsKey(SECRET_KEY.name())) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "only one of 'access_key' and 'secret_key' is given",
          options.place(),
          "give both, or neither to use the SDK's default chain");
    }
    URI endpoint = endpoint(options).orElse(null);
    return new ObjectStore(
        SCHEME, options, () -> S3ObjectClient.of(settings(connection, endpoint)));
  }

  private static Settings settings(ConnectionSpec connection, @Nullable URI endpoint) {
    Options options = connection.options();
    return new Settings(
        key(connection, ACCESS_KEY),
        key(connection, SECRET_KEY),
        options.find(REGION).orElse(null),
        endpoint,
        options.find(URL_STYLE).map("path"::equals).orElse(endpoint != null),
        options.get(TIMEOUT));
  }

  private static @Nullable String key(ConnectionSpec connection, Option<String> option) {
    Secret secret = connection.secrets().get(option.name());
    String key = secret == null ? null : secret.reveal().strip();
    if (key != null && key.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(option.name()) + " is empty",
          connection.options().placeOf(option),
          "give it a value, or remove both keys to use the SDK's default chain");
    }
    return key;
  }

  private static Optional<URI> endpoint(Options options) {
    String scheme = options.get(USE_SSL) ? "https" : "http";
    Optional<URI> endpoint = ObjectOptions.endpoint(options, scheme);
    if (options.has(USE_SSL) && !endpoint.map(URI::getScheme).orElse("https").equals(scheme)) {
      String setting = "'use_ssl: " + options.get(USE_SSL) + "'";
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          setting + " needs an 'endpoint' that is reached by " + scheme,
          options.placeOf(USE_SSL),
          "remove it, or give 'endpoint' as host:port");
    }
    return endpoint;
  }
}
