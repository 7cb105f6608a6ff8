package dev.tidemark.project;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStoreFactory;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads {@code state:} in {@code project.yml}, whose keys are those that the stores declare. */
public record StateSettings(Extensions extensions) {
  static final String DEFAULT_BACKEND = "local";

  private Option<String> backend() {
    String[] names =
        extensions.stateStores().stream().map(StateStoreFactory::name).toArray(String[]::new);
    return Option.of("backend", OptionType.oneOf(names), "`local` is SQLite under `.tidemark/`.")
        .orElse(DEFAULT_BACKEND)
        .unsupported("http");
  }

  /** The settings of all stores together. */
  public List<Option<?>> options() {
    Map<String, Option<?>> byName = new LinkedHashMap<>(Map.of("backend", backend()));
    extensions
        .stateStores()
        .forEach(
            store -> store.options().forEach(option -> byName.putIfAbsent(option.name(), option)));
    return Option.concat(
        List.copyOf(byName.values()),
        List.of(Option.ignored("events"), Option.ignored("artifacts")));
  }

  /** Empty if the connection that the settings name has an error of its own. */
  Optional<StateSpec> resolve(Options written, Path directory, ConnectionCatalog connections) {
    String name = written.get(backend());
    StateStoreFactory store = extensions.stateStore(name);
    ProblemCollector problems = new ProblemCollector();
    for (Option<?> option : options()) {
      List<String> owners =
          extensions.stateStores().stream()
              .filter(
                  other ->
                      other.options().stream().anyMatch(own -> own.name().equals(option.name())))
              .map(StateStoreFactory::name)
              .toList();
      if (!owners.isEmpty() && !owners.contains(name)) {
        problems.check(
            () -> written.refuse("to 'backend: " + String.join("' or '", owners) + "'", option));
      }
    }
    problems.throwIfAny();
    for (Option<?> option : store.requiredOptions()) {
      if (!written.has(option)) {
        throw new TidemarkException(
            ErrorCode.BAD_VALUE,
            "'backend: " + name + "' needs " + Problem.quote(option.name()),
            written.place(),
            "add it under 'state'");
      }
    }
    Options options = store.withEnvironment(written);
    if (!options.has(StateSpec.CONNECTION)) {
      return Optional.of(new StateSpec(name, options, null, directory.toString()));
    }
    FileLine place = options.placeOf(StateSpec.CONNECTION);
    Optional<ConnectionSpec> connection =
        connections.connection(options.get(StateSpec.CONNECTION), place);
    if (connection.isPresent() && !connection.get().connector().equals(name)) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "the state's connection "
              + Problem.quote(connection.get().name())
              + " is not a "
              + name
              + " one",
          place,
          "name one that is");
    }
    return connection.map(found -> new StateSpec(name, options, found, directory.toString()));
  }
}
