package dev.tidemark.spi;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One kind of system that Tidemark reads or writes. This is the class that a connector's jar lists
 * in {@code META-INF/services/dev.tidemark.spi.ConnectorFactory}.
 *
 * <p>An implementation has a public constructor with no arguments, is thread-safe, and opens
 * nothing until a source or a sink is used. It may also implement {@link SupportsChangeLog}, {@link
 * SupportsCompaction}, {@link SupportsDiscovery}, {@link SupportsFileStore}, {@link
 * SupportsForeignKeys}, {@link SupportsJdbc} and {@link SupportsOverlap}.
 */
public interface ConnectorFactory {
  /** The value of {@code connector:} in {@code connections.yml} that selects this connector. */
  String name();

  /** What the engine may ask of this connector, beyond reading, appending and replacing. */
  Set<Capability> capabilities();

  /** The settings of a connection, beyond {@link ConnectionSpec#OPTIONS}. */
  List<Option<?>> connectionOptions();

  /** The settings of a read, beyond {@link ReadSpec#OPTIONS}. */
  default List<Option<?>> readOptions() {
    return List.of();
  }

  /** The settings of a write, beyond {@link WriteSpec#OPTIONS}. */
  default List<Option<?>> writeOptions() {
    return List.of();
  }

  /** Makes a source without connecting. It throws if the read's settings contradict each other. */
  Source source(ReadSpec read);

  /** Makes a sink without connecting. It throws if the write's settings contradict each other. */
  Sink sink(WriteSpec write);

  /** Where a connection's data is, which decides whether a cluster's workers can reach it. */
  default DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Embedded();
  }

  /** Throws if a read has a setting that works only on the machine that has the project. */
  default void checkReadOnCluster(ReadSpec read) {}

  /** A full read of what a sink has written, for {@code verify} and for freshness checks. */
  default ReadSpec readBack(WriteSpec write) {
    return ReadSpec.full(write.connection(), write.entity(), Options.of(Map.of(), write.place()));
  }

  /**
   * Adds to a write what it must know of the project's other writes, since a worker sees only one.
   *
   * @param all every write of the project that uses this connector, including {@code write}
   */
  default WriteSpec coordinate(WriteSpec write, List<WriteSpec> all) {
    return write;
  }

  /** Whether this connector's sinks take a column of its own sources as {@link TypeKind#WIRE}. */
  default boolean passesWireFormat(Column column) {
    return false;
  }

  /** Loads slow classes ahead of their use, on a spare thread. It must not connect. */
  default void warmUp() {}
}
