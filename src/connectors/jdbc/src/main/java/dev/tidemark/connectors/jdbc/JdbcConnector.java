package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The base class of the connectors for SQL databases. */
public abstract class JdbcConnector
    implements ConnectorFactory, SupportsDiscovery, SupportsForeignKeys {
  /** Makes the session of a sink, without connecting. */
  protected abstract JdbcSession sessionFor(WriteSpec write);

  /** Makes a sink's table and stage, on a session that other sinks of its connection may share. */
  protected abstract TargetConnection connect(WriteSpec write, JdbcSession session);

  protected final TargetConnection connect(WriteSpec write) {
    return connect(write, sessionFor(write));
  }

  @Override
  public Sink sink(WriteSpec write) {
    return new TableSink(connect(write));
  }

  @Override
  public List<ForeignKey> foreignKeys(List<WriteSpec> writes) {
    try (JdbcSession session = sessionFor(writes.get(0))) {
      return ForeignKeyFinder.between(
          writes.stream().map(write -> connect(write, session)).toList());
    }
  }

  @Override
  public List<RowCounts> publishTogether(List<Delivery> deliveries) {
    try (JdbcSession session = sessionFor(deliveries.get(0).write())) {
      return new GroupPublisher(deliveries, write -> connect(write, session)).publish();
    }
  }

  @Override
  public Set<Capability> capabilities() {
    return capabilitiesWith();
  }

  /** The capabilities of every SQL database, and some more. */
  protected static Set<Capability> capabilitiesWith(Capability... more) {
    Set<Capability> all =
        EnumSet.of(
            Capability.MERGE,
            Capability.DELETE_RANGE,
            Capability.TARGET_SCHEMA,
            Capability.CONSTRAINTS,
            Capability.STAGES_OVER_CONNECTION,
            Capability.VERIFY);
    Collections.addAll(all, more);
    return all;
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(ReadSpec.QUERY, KeyRangeSplitter.COLUMN, KeyRangeSplitter.COUNT);
  }
}
