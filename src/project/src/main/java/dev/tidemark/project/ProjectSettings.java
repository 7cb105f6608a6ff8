package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.ProblemCollector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What {@code project.yml} says.
 *
 * @param threads how many splits run at once; null to leave it to the machine
 */
public record ProjectSettings(
    String name, Map<String, String> vars, @Nullable Integer threads, Options state) {
  public static final String FILE = "project.yml";

  private static final Option<String> NAME =
      Option.of(
              "name",
              OptionType.NAME,
              "Scopes state and ledgers. Changing it starts a new history.")
          .orElse("default");
  private static final Option<Integer> THREADS =
      Option.of(
          "threads",
          OptionType.number(1, 1024),
          "How many splits run at once. The number of cores if absent.");

  public static final List<Option<?>> OPTIONS =
      List.of(
          NAME,
          Option.of("version", OptionType.TEXT, "Your own label for the project's version."),
          Option.custom("vars", "a map", "Values for `var()`, which `--vars` overrides."),
          Option.custom("state", "a map", "Where state is kept."),
          Option.custom("engine", "a map", "How the project runs."),
          Option.ignored("pz"),
          Option.ignored("connectors"),
          Option.ignored("retention"));
  public static final List<Option<?>> ENGINE_OPTIONS = List.of(THREADS);

  /**
   * Reads the file if there is one. What is wrong goes to {@code problems}, and takes its default.
   */
  static ProjectSettings read(
      ProjectFiles files,
      StateSettings stateSettings,
      ProblemCollector problems,
      Consumer<ConfigNode.Entry> ignored) {
    ConfigNode.Mapping none = ConfigNode.Mapping.empty(FileLine.of(FILE));
    ConfigNode.Mapping root = problems.attempt(() -> files.yaml(FILE)).orElse(none);
    String name =
        problems.attempt(() -> Options.read(root, OPTIONS, ignored).get(NAME)).orElse("default");
    Options state =
        problems
            .attempt(() -> Options.read(root.section("state"), stateSettings.options(), ignored))
            .orElse(new Options(Map.of(), Map.of(), none.place()));

    Map<String, String> vars = new LinkedHashMap<>();
    for (ConfigNode.Entry entry :
        problems.attempt(() -> root.section("vars")).orElse(none).entries()) {
      vars.put(
          entry.key(),
          problems.attempt(() -> OptionType.TEXT.read(entry.key(), entry.value())).orElse("NULL"));
    }

    Integer threads = null;
    for (ConfigNode.Entry entry :
        problems.attempt(() -> root.section("engine")).orElse(none).entries()) {
      if (entry.key().equals(THREADS.name())) {
        threads =
            problems.attempt(() -> THREADS.type().read(entry.key(), entry.value())).orElse(null);
      } else {
        ignored.accept(entry);
      }
    }
    return new ProjectSettings(name, vars, threads, state);
  }
}
