package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcUrlParser;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses a {@code jdbc:mysql:} or {@code jdbc:mariadb:} URL, each as its own driver would. */
final class MySqlUrlParser extends JdbcUrlParser {
  private static final Map<String, String> SSL_MODES =
      Map.of(
          "disabled",
          "disable",
          "preferred",
          "prefer",
          "required",
          "require",
          "trust",
          "require",
          "verify_ca",
          "verify-ca",
          "verify_identity",
          "verify-full");

  private boolean isMariaDb;

  Optional<UrlSettings> parse(String url) {
    isMariaDb = url.matches("(?s)(jdbc:)?mariadb:.*");
    return isMariaDb || url.matches("(?s)(jdbc:)?mysql:.*")
        ? Optional.of(parseUri(url, !isMariaDb))
        : Optional.empty();
  }

  @Override
  protected boolean accept(String name, @Nullable String value) {
    if (value == null) {
      return false;
    }
    String lower = value.toLowerCase(Locale.ROOT);
    if (name.equals("user") || name.equals("password")) {
      put(name, value);
    } else if (name.equals("sslmode")) {
      put("ssl_mode", SSL_MODES.getOrDefault(lower, value));
    } else if (name.equals("serversslcert")) {
      put("ssl_root_cert", absolute(Path.of(value)));
    } else if (name.equals("usessl")) {
      String required = isMariaDb ? "verify-full" : "require";
      settings.putIfAbsent("ssl_mode", lower.equals("false") ? "disable" : required);
    } else if (name.equals("connecttimeout") && value.matches("\\d{1,9}")) {
      put("connect_timeout_seconds", Integer.toString((Integer.parseInt(value) + 999) / 1000));
    } else {
      // The connector always allows this.
      return name.equals("allowpublickeyretrieval") && lower.equals("true");
    }
    return true;
  }
}
