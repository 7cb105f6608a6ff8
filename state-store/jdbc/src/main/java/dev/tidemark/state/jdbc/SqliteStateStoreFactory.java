package dev.tidemark.state.jdbc;

import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The {@code local} state store, which is the SQLite file {@code .tidemark/state.db}. */
public final class SqliteStateStoreFactory implements StateStoreFactory {
  @Override
  public String name() {
    return "local";
  }

  @Override
  public List<Option<?>> options() {
    return List.of();
  }

  @Override
  public void checkOnCluster(StateSpec spec, Predicate<String> isOnlyOnThisMachine) {
    throw new TidemarkException(
        ErrorCode.OUT_OF_REACH,
        "the state is a file in the project, which remote workers cannot reach",
        FileLine.of(spec.options().place().file()),
        "set state: { backend: postgres, connection: NAME }, or backend: firestore");
  }

  @Override
  public StateStore open(StateSpec spec, String project, Supplier<JdbcLink> links) {
    return JdbcStateStore.sqlite(Path.of(spec.directory()), project);
  }
}
