package dev.tidemark.spi.testing;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsChangeLog;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;
import java.util.Set;

/**
 * The connector {@code memory}, which reads and writes the tables of an {@link InMemoryDatabase}.
 * It is a fake for tests that need a source, a sink or a change log, but no server.
 *
 * <p>Its sinks append, replace and merge. They refuse {@code scd2} and soft deletes. To let {@link
 * ConnectorUnderTest} or a project find it, list this class in {@code
 * META-INF/services/dev.tidemark.spi.ConnectorFactory} among your test resources.
 */
public final class InMemoryConnector implements ConnectorFactory, SupportsChangeLog {
  private static final Option<String> DATABASE =
      Option.of("database", OptionType.NAME, "The name of an open in-memory database.").required();

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.MERGE, Capability.DELETE_RANGE, Capability.TARGET_SCHEMA);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(DATABASE);
  }

  @Override
  public Source source(ReadSpec read) {
    return new InMemorySource(databaseOf(read.connection()), read.entity());
  }

  @Override
  public Sink sink(WriteSpec write) {
    return new InMemorySink(databaseOf(write.connection()), write);
  }

  @Override
  public ChangeLog log(ReadSpec read, String project) {
    return new InMemoryChangeLog(databaseOf(read.connection()));
  }

  private static InMemoryDatabase databaseOf(ConnectionSpec connection) {
    return InMemoryDatabase.named(connection.options().get(DATABASE));
  }
}
