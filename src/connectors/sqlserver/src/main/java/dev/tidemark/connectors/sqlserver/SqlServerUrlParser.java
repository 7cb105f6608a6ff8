package dev.tidemark.connectors.sqlserver;

import static dev.tidemark.spi.problem.TidemarkException.usage;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.JdbcUrlParser;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import java.net.URL;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a {@code jdbc:sqlserver:} URL, whose properties are separated by semicolons. */
final class SqlServerUrlParser extends JdbcUrlParser {
  private static final Pattern URL =
      Pattern.compile("(?s)jdbc:sqlserver://" + ADDRESS + "(?:;(?<query>.*))?");

  /** A value in braces may hold a semicolon, and a doubled closing brace. */
  private static final Pattern PROPERTY =
      Pattern.compile(
          "(?s)\\G\\s*+([^=;]*+)(?:=\\s*+(?:\\{((?:[^}]|}})*+)}\\s*+|([^;]*+)))?(?:;|\\z)");

  Optional<UrlSettings> parse(String url) {
    if (!url.matches("(?s)(jdbc:)?sqlserver:.*")) {
      return Optional.empty();
    }
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw notOneServer();
    }
    put("host", parts.group("host"));
    put("port", parts.group("port"));
    String properties = requireNonNullElse(parts.group("query"), "");
    Matcher property = PROPERTY.matcher(properties);
    for (int at = 0; at < properties.length(); at = property.end()) {
      if (!property.find()) {
        throw usage(
            "text follows a value in braces in the URL of --from",
            "double each } inside the braces");
      }
      String braced = property.group(2);
      String plain = property.group(3) == null ? null : property.group(3).strip();
      if (!property.group(1).isBlank()) {
        parameter(property.group(1).strip(), braced == null ? plain : braced.replace("}}", "}"));
      }
    }
    UrlSettings result = finishServer("add ;databaseName=NAME");
    if (parts.group("instance") != null && !settings.containsKey("port")) {
      throw usage("the URL of --from names an instance but not its port", "write HOST:PORT");
    }
    return Optional.of(result);
  }

  @Override
  protected boolean accept(String name, @Nullable String value) {
    String setting =
        switch (name) {
          case "user", "password", "port", "database", "authentication", "encrypt" -> name;
          case "servername" -> "host";
          case "portnumber" -> "port";
          case "databasename" -> "database";
          case "username" -> "user";
          case "trustservercertificate" -> "trust_server_certificate";
          case "logintimeout" -> "connect_timeout_seconds";
          case "querytimeout" -> "command_timeout_seconds";
          default -> null;
        };
    return put(setting, value);
  }
}
