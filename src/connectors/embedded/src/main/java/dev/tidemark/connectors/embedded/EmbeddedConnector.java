package dev.tidemark.connectors.embedded;

import dev.tidemark.connectors.jdbc.JdbcConnector;
import dev.tidemark.spi.config.Option;
import java.util.List;
import java.util.Optional;

/** The base class of the connectors whose database is a single file. */
public abstract class EmbeddedConnector extends JdbcConnector {
  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(DatabaseFile.PATH);
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:" + name() + ":");
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url) {
    return new FileUrlParser().parse(urlPrefixes().get(0), url);
  }
}
