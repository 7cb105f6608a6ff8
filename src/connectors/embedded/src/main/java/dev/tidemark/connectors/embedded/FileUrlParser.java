package dev.tidemark.connectors.embedded;

import static dev.tidemark.spi.problem.TidemarkException.usage;

import dev.tidemark.connectors.jdbc.JdbcUrlParser;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import java.nio.file.Path;
import java.util.Optional;

/** Parses the URL of a database file, such as {@code jdbc:sqlite:shop.db}. */
final class FileUrlParser extends JdbcUrlParser {
  /** Empty unless the URL starts with {@code prefix}. */
  Optional<UrlSettings> parse(String prefix, String url) {
    if (!url.startsWith(prefix)) {
      return Optional.empty();
    }
    String[] parts = url.substring(prefix.length()).split("[?;]", 2);
    for (String parameter : split(parts.length == 1 ? null : parts[1], "[&;]")) {
      parameter(parameter.split("=", 2)[0], parameter.contains("=") ? "" : null);
    }
    finish();
    String path =
        parts[0].startsWith("file:")
            ? decode(parts[0].replaceFirst("^file:(//(?=/))?", "").replace("+", "%2B"))
            : parts[0];
    if (path.isEmpty() || path.startsWith(":memory:")) {
      throw usage("the URL of --from names no file", "write it as " + prefix + "PATH");
    }
    put("path", absolute(Path.of(path)));
    return Optional.of(finish());
  }
}
