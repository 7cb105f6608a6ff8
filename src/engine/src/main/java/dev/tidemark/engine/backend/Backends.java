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
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Opens the sources, the sinks and the state store of a job. This object is serialized and sent to
 * the workers, so it holds no connection and no secret.
 */
public interface Backends extends Serializable {
  /** The name under which the project's state and ledgers are stored. */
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

  /** Returns a full read of the target that a sink writes to. */
  default ReadSpec readBack(WriteSpec write) {
    return connector(write.connection()).readBack(write);
  }

  /** Opens a table's change log. Empty if the connector has no change log. */
  default Optional<ChangeLog> log(ReadSpec read) {
    return connector(read.connection()) instanceof SupportsChangeLog logs
        ? Optional.of(logs.log(read, project()))
        : Optional.empty();
  }

  /** Opens the state store, runs one query on it, and closes it. */
  default <T> T askState(Function<StateStore, T> question) {
    try (StateStore store = state()) {
      return question.apply(store);
    }
  }

  default EntityState readState(String key) {
    return askState(store -> store.read(key));
  }

  default Map<String, String> readNotes(String key) {
    return askState(store -> store.notes(key));
  }

  default void putNote(String key, String name, String text) {
    try (StateStore store = state()) {
      store.putNote(key, name, text);
    }
  }

  /** Reads the state records of the keys, in the same order. */
  default List<EntityState> states(List<String> keys) {
    return askState(store -> keys.stream().map(store::read).toList());
  }

  /** The clock to use for a source that has no clock of its own. */
  default Clock clock() {
    return Clock.systemUTC();
  }
}
