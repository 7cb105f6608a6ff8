package dev.tidemark.connectors.store;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Declares and parses the connection options that all object stores have. */
public final class ObjectOptions {
  public static final Option<String> ROOT =
      Option.of("root", OptionType.NAME, "The bucket, or `bucket/prefix`, that paths start from.")
          .required();
  public static final Option<String> ENDPOINT =
      Option.of(
          "endpoint",
          OptionType.NAME,
          "A server other than the cloud's own, as a URL or `host:port`.");

  public static final Option<Duration> TIMEOUT =
      Option.of(
              "timeout",
              OptionType.scalar(
                  "a duration from 1s to 1h",
                  text ->
                      OptionType.duration(text)
                          .filter(time -> time.toSeconds() >= 1 && time.toSeconds() <= 3600)),
              "How long the server may be silent before a request is given up.")
          .orElse(Duration.ofMinutes(1));

  private ObjectOptions() {}

  /** Returns the root as a full path. The user may write it with or without the scheme. */
  static String root(Options options, String scheme) {
    String root = options.get(ROOT).replaceFirst("^" + scheme + "://", "");
    if (!root.matches("(?s)\\w[\\w.-]*(/.*)?") || List.of(root.split("/", -1)).contains("..")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(options.get(ROOT)) + " is not a bucket or a folder in one",
          options.placeOf(ROOT),
          "write bucket or bucket/prefix");
    }
    return scheme + "://" + root.replaceAll("/\\.?(?=/|$)", "");
  }

  /** The endpoint, with {@code scheme} if it has none. */
  public static Optional<URI> endpoint(Options options, String scheme) {
    Optional<String> text = options.find(ENDPOINT);
    try {
      Optional<URI> uri =
          text.map(url -> URI.create(url.contains("://") ? url : scheme + "://" + url));
      if (uri.isEmpty() || isServerAddress(uri.get())) {
        return uri;
      }
    } catch (IllegalArgumentException malformed) {
      // Reported below. The value is never shown, because it may hold a password.
    }
    throw new TidemarkException(
        ErrorCode.BAD_VALUE,
        "'endpoint' is not a server's address",
        options.placeOf(ENDPOINT),
        "write host:port or https://host:port, with no user or password in it");
  }

  private static boolean isServerAddress(URI uri) {
    return uri.getHost() != null
        && uri.getUserInfo() == null
        && uri.getQuery() == null
        && uri.getPort() < 1 << 16
        && uri.getScheme().matches("https?");
  }

  /** Returns the endpoint as {@code host:port}, or an empty string for the default endpoint. */
  public static String address(Optional<URI> endpoint) {
    if (endpoint.isEmpty()) {
      return "";
    }
    URI uri = endpoint.get();
    int defaultPort = uri.getScheme().equals("http") ? 80 : 443;
    return uri.getHost() + ":" + (uri.getPort() >= 0 ? uri.getPort() : defaultPort);
  }
}
