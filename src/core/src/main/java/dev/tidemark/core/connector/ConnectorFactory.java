package dev.tidemark.core.connector;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.TypeKind;
import java.util.List;
import java.util.Optional;

/** One kind of system. Implementations hold no state, and open nothing until they must. */
public interface ConnectorFactory {
  /** The value of {@code connector:} that selects it. */
  String name();

  List<Option<?>> connectionOptions();

  /** The read options beyond those that every source has. */
  List<Option<?>> readOptions();

  /** The write options beyond those that every sink has. */
  List<Option<?>> writeOptions();

  /** Where a connection's data is, which decides whether remote workers can reach it. */
  default DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Embedded();
  }

  /** Whether its sinks are tables. A table can merge, and can refuse a row when it publishes. */
  boolean writesTables();

  /** Whether its sinks take this column of one of its sources as {@link TypeKind#WIRE}. */
  default boolean passesWireFormat(Column column) {
    return false;
  }

  /**
   * The form in which the change log gives a column that a snapshot passes on in its wire format.
   * It must hold every value that the wire format does.
   */
  default Column asLogged(Column column) {
    return column;
  }

  /** Refuses a read whose options contradict each other, but touches nothing. */
  Source source(ReadSpec read);

  /** The log of a table's changes, if this kind of system has one. It touches nothing. */
  default Optional<ChangeLog> log(ReadSpec read, String project) {
    return Optional.empty();
  }

  /** Refuses a write whose options contradict each other, but touches nothing. */
  Sink sink(WriteSpec write);
}
