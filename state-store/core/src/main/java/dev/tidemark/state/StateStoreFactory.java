package dev.tidemark.state;

import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One kind of state store. Implementations are found by {@link java.util.ServiceLoader}. */
public interface StateStoreFactory {
  /** The value of {@code backend:} that selects this store. */
  String name();

  /** Its settings under {@code state:}. */
  List<Option<?>> options();

  default List<Option<?>> requiredOptions() {
    return List.of();
  }

  /** Adds the defaults that come from the launcher's environment, which workers do not share. */
  default Options withEnvironment(Options options) {
    return options;
  }

  /** Throws if remote workers cannot reach the state. The predicate tests a {@code host:port}. */
  default void checkOnCluster(StateSpec spec, Predicate<String> isOnlyOnThisMachine) {}

  /** Makes a store without connecting. {@code links} opens the spec's connection, if it has one. */
  StateStore open(StateSpec spec, String project, Supplier<JdbcLink> links);
}
