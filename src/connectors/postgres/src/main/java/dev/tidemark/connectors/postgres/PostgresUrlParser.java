package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcUrlParser;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import dev.tidemark.spi.type.Identifiers;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses a {@code jdbc:postgresql:} or {@code postgres://} URL. */
final class PostgresUrlParser extends JdbcUrlParser {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "user",
          "user",
          "password",
          "password",
          "sslmode",
          "ssl_mode",
          "connecttimeout",
          "connect_timeout_seconds",
          "logintimeout",
          "connect_timeout_seconds");

  Optional<UrlSettings> parse(String url) {
    return url.matches("(?s)(jdbc:)?postgres(ql)?:.*")
        ? Optional.of(parseUri(url, true))
        : Optional.empty();
  }

  @Override
  protected boolean accept(String name, @Nullable String value) {
    if (name.equals("ssl")) {
      // As in the driver, 'sslmode' overrides 'ssl', whichever comes first.
      settings.putIfAbsent("ssl_mode", "false".equalsIgnoreCase(value) ? "prefer" : "verify-full");
    } else if (name.matches("ssl(rootcert|cert|key)") && value != null) {
      put("ssl_" + name.substring(3).replace("root", "root_"), absolute(Path.of(value)));
    } else if (name.equals("currentschema") && value != null) {
      schemas =
          Stream.of(value.split(",", -1))
              .map(String::strip)
              .map(PostgresUrlParser::schemaName)
              .toList();
    } else {
      return put(SETTINGS.get(name), value);
    }
    return true;
  }

  private static String schemaName(String written) {
    return written.matches("\".+\"")
        ? written.substring(1, written.length() - 1)
        : Identifiers.fold(written);
  }
}
