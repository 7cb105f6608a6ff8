package dev.tidemark.engine.backend;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsChangeLog;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.io.Serializable;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Opens the sources, the sinks and the state store that a job works on. It is sent to the workers,
 * so it holds no connection and no secret.
 */
public interface Backends extends Serializable {
  /** The project's name. */
  String project();

  StateStore state();

  StateStoreFactory stateStoreFactory();

  List<ConnectorFactory> connectors();

  default ConnectorFactory connector(ConnectionSpec connection) {
    return connectors().stream()
        .filter(connector -> connector.name().equals(connection.connector()))
        .findFirst()
        .orElseThrow();
  }

  default Source source(ReadSpec read) {
    return connector(read.connection()).source(read);
  }

  default Sink sink(WriteSpec write) {
    return connector(write.connection()).sink(write);
  }

  /** A full read of what a sink has written. */
  default ReadSpec readBack(WriteSpec write) {
    return connector(write.connection()).readBack(write);
  }

  /** The log of a table's changes, if its connector has one. */
  default Optional<ChangeLog> log(ReadSpec read) {
    return connector(read.connection()) instanceof SupportsChangeLog logs
        ? Optional.of(logs.log(read, project()))
        : Optional.empty();
  }

  /** Asks the state store something, through a connection of its own. */
  default <T> T askState(Function<StateStore, T> question) {
    try (StateStore store = state()) {
      return question.apply(store);
    }
  }

  /** The state records of some keys, in the same order. */
  default List<EntityState> states(List<String> keys) {
    return askState(store -> keys.stream().map(store::read).toList());
  }

  /** The time for a source that has no clock of its own. */
  default Clock clock() {
    return Clock.systemUTC();
  }
}
