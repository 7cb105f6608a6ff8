package dev.tidemark.project;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.SupportsJdbc;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.util.List;

/** The connectors and the state store that a project's settings choose. */
record ProjectBackends(String project, StateSpec spec, Plugins plugins) implements Backends {
  @Override
  public List<ConnectorFactory> connectors() {
    return plugins.extensions().connectors();
  }

  @Override
  public StateStoreFactory stateStoreFactory() {
    return plugins.extensions().stateStore(spec.backend());
  }

  @Override
  public StateStore state() {
    return stateStoreFactory().open(spec, project, this::link);
  }

  private JdbcLink link() {
    ConnectionSpec connection = requireNonNull(spec.connection());
    return ((SupportsJdbc) connector(connection)).link(connection);
  }
}
