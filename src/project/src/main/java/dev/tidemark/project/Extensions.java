package dev.tidemark.project;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateStoreFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The connectors and the state stores that {@link ServiceLoader} finds, in order of their names.
 */
public record Extensions(List<ConnectorFactory> connectors, List<StateStoreFactory> stateStores) {
  private static @Nullable Extensions bundled;

  /** Those on Tidemark's own class path. */
  public static synchronized Extensions bundled() {
    if (bundled == null) {
      bundled = load(Extensions.class.getClassLoader());
    }
    return bundled;
  }

  /** Those that a project in this folder can use, which include its plugins. */
  public static Extensions of(Path project) {
    return Plugins.in(project).extensions();
  }

  static Extensions load(ClassLoader loader) {
    return new Extensions(
        load(loader, ConnectorFactory.class, ConnectorFactory::name),
        load(loader, StateStoreFactory.class, StateStoreFactory::name));
  }

  private static <T> List<T> load(ClassLoader loader, Class<T> type, Function<T, String> nameOf) {
    Map<String, T> byName = new TreeMap<>();
    try {
      for (T found : ServiceLoader.load(type, loader)) {
        T other = byName.put(nameOf.apply(found), found);
        if (other != null) {
          throw new TidemarkException(
              ErrorCode.CONFLICT,
              "both "
                  + other.getClass().getName()
                  + " and "
                  + found.getClass().getName()
                  + " have the name "
                  + Problem.quote(nameOf.apply(found)),
              FileLine.of(Plugins.FOLDER),
              "remove the jar of one of them, or rename one of them");
        }
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new TidemarkException(
              ErrorCode.UNREADABLE_PROJECT,
              "a plugin cannot be loaded: "
                  + e
                  + (e.getCause() == null ? "" : " (" + e.getCause() + ")"),
              FileLine.of(Plugins.FOLDER),
              "build it for this Java version, list its class under META-INF/services, and put the"
                  + " jars that it needs beside it")
          .because(e);
    }
    return List.copyOf(byName.values());
  }

  public Optional<ConnectorFactory> connector(String name) {
    return connectors.stream().filter(connector -> connector.name().equals(name)).findFirst();
  }

  StateStoreFactory stateStore(String name) {
    return stateStores.stream()
        .filter(store -> store.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
