package dev.tidemark.engine;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.testing.InMemoryConnector;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Opens the fakes for one run, so that every call on them follows that run's script. */
record ScriptedBackends(
    CallScript script, StateStore store, Function<ReadSpec, Source> sources, Clock clock)
    implements Backends {
  @Override
  public String project() {
    return "test";
  }

  @Override
  public StateStore state() {
    return script.watch(StateStore.class, store, "state");
  }

  @Override
  public StateStoreFactory stateStoreFactory() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<ConnectorFactory> connectors() {
    return List.of(new InMemoryConnector());
  }

  @Override
  public Source source(ReadSpec read) {
    return script.watch(Source.class, sources.apply(read), read.key().toString());
  }

  @Override
  public Sink sink(WriteSpec write) {
    return script.watch(Sink.class, Backends.super.sink(write), write.key().toString());
  }

  @Override
  public Optional<ChangeLog> log(ReadSpec read) {
    return Backends.super.log(read).map(log -> script.watch(ChangeLog.class, log, "log"));
  }
}
