package dev.tidemark.connectors.jdbc;

import static dev.tidemark.spi.problem.TidemarkException.usage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a JDBC URL into the settings of a connection, and rejects parameters that have no setting.
 * No error quotes the URL, because the URL may hold a password.
 */
public class JdbcUrlParser {
  /** Matches {@code host}, {@code host:port} and SQL Server's {@code host\instance}. */
  protected static final String ADDRESS =
      "(?<host>\\[[^]]*]|[^:/?;,\\\\]*)(?<instance>\\\\[^:;]*)?(?::(?<port>\\d+|\\$\\{\\w+}))?";

  private static final Pattern URI =
      Pattern.compile(
          "(?s)(?:jdbc:)?\\w+://(?:(?<user>[^:?]*)(?::(?<password>[^?]*))?@)?"
              + ADDRESS
              + "(?:/(?<database>[^?]*))?(?:\\?(?<query>.*))?");

  protected final Map<String, String> settings = new LinkedHashMap<>();
  protected List<String> schemas = List.of();
  private final Set<String> refused = new LinkedHashSet<>();

  /**
   * Turns a parameter into settings, and returns whether it could.
   *
   * @param name in lower case
   * @param value null if the parameter has no equals sign
   */
  protected boolean accept(String name, @Nullable String value) {
    return false;
  }

  /** Parses {@code scheme://user:password@host:port/database?name=value&name=value}. */
  protected final UrlSettings parseUri(String url, boolean isPercentEncoded) {
    Matcher parts = URI.matcher(url);
    if (!parts.matches() || parts.group("instance") != null) {
      throw notOneServer();
    }
    for (String part : List.of("host", "port", "database", "user", "password")) {
      String text = requireNonNullElse(parts.group(part), "");
      put(part, isPercentEncoded ? decode(text.replace("+", "%2B")) : text);
    }
    for (String parameter : split(parts.group("query"), "&")) {
      String[] pair = parameter.split("=", 2);
      parameter(pair[0], pair.length == 1 ? null : isPercentEncoded ? decode(pair[1]) : pair[1]);
    }
    return finishServer("add /NAME after the host");
  }

  protected final void parameter(String name, @Nullable String value) {
    if (!accept(name.toLowerCase(Locale.ROOT), value)) {
      // A part that is not name=value is probably the end of a password, so it is not shown.
      boolean isPlain = value != null && name.matches("[A-Za-z][\\w.-]*");
      refused.add(isPlain ? Problem.quote(name) : "a part that is not name=value");
    }
  }

  /** Stores a setting unless the value is empty. Returns false if either argument is null. */
  protected final boolean put(@Nullable String setting, @Nullable String value) {
    if (setting != null && value != null && !value.isEmpty()) {
      settings.put(setting, value);
    }
    return setting != null && value != null;
  }

  protected final UrlSettings finishServer(String howToNameDatabase) {
    settings.putIfAbsent("host", "localhost");
    UrlSettings result = finish();
    if (!settings.containsKey("database")) {
      throw usage("the URL of --from names no database", howToNameDatabase);
    }
    return result;
  }

  protected final UrlSettings finish() {
    if (!refused.isEmpty()) {
      throw usage(
          "the connector has no setting for "
              + String.join(", ", refused)
              + " in the URL of --from",
          "leave that out; if it is the end of a password, write password=${NAME}, with the URL in"
              + " single quotes");
    }
    return new UrlSettings(settings, requireNonNullElse(settings.remove("password"), ""), schemas);
  }

  protected static TidemarkException notOneServer() {
    return usage(
        "the URL of --from does not name one server",
        "write it as jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD, or in the"
            + " same form for your driver");
  }

  protected static String absolute(Path file) {
    return EnvironmentVariables.escape(file.toAbsolutePath().normalize().toString());
  }

  protected static List<String> split(@Nullable String query, String separator) {
    return Pattern.compile(separator)
        .splitAsStream(requireNonNullElse(query, ""))
        .filter(part -> !part.isEmpty())
        .toList();
  }

  protected static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw usage("the URL of --from has a % with no two hex digits after it", "write a % as %25");
    }
  }
}
