package dev.tidemark.connectors.generic;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.JdbcConnector;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TargetConnection;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code jdbc} connector, which reaches any database through a driver that the user supplies.
 */
public final class GenericConnector extends JdbcConnector {
  static final String NAME = "jdbc";

  private static final Pattern ADDRESS =
      Pattern.compile("(?:@//|//|@)([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return GenericDatabase.OPTIONS;
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    Matcher address = ADDRESS.matcher(DriverUrl.of(connection).redacted());
    return address.find()
        ? new DataLocation.Host(
            address.group(1) + ":" + requireNonNullElse(address.group(2), "0"),
            new GenericDatabase(connection).jars().stream().map(Path::of).toList())
        : new DataLocation.Embedded();
  }

  @Override
  public Source source(ReadSpec read) {
    return new GenericSource(
        read, JdbcSession.toRead(new GenericDatabase(read.connection()), read));
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(new GenericDatabase(write.connection()), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    GenericTargetTable table =
        new GenericTargetTable(session, TableName.parse(write.entity(), write.place()));
    return new TargetConnection(
        write, session, table, new GenericStaging(session, table, write.project()));
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of();
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url) {
    return Optional.empty();
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url, Path driverJar) {
    return Optional.of(new GenericUrlParser().parse(url, driverJar));
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new GenericCatalog(new GenericDatabase(connection));
  }
}
