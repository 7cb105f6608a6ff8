package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** The base class of the connectors for SQL databases. */
public abstract class JdbcConnector implements ConnectorFactory, SupportsDiscovery {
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

  @Override
  public void warmUp() {
    IdleConnections.closeQuietly(JdbcIO.DataSourceConfiguration.create("", "").buildDatasource());
  }
}
