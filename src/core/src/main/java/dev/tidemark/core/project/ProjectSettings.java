package dev.tidemark.core.project;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.YamlReader;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.ProblemCollector;
import java.nio.file.Files;
import java.nio.file.Path;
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
          Option.byHand("vars", "a map", "Values for `var()`, which `--vars` overrides."),
          Option.byHand("state", "a map", "Where state is kept."),
          Option.byHand("engine", "a map", "How the project runs."),
          Option.inert("pz"),
          Option.inert("connectors"),
          Option.inert("retention"));
  public static final List<Option<?>> ENGINE_OPTIONS = List.of(THREADS);

  /**
   * Reads the file if there is one. What is wrong goes to {@code problems}, and takes its default.
   */
  static ProjectSettings read(
      Path directory, ProblemCollector problems, Consumer<ConfigNode.Entry> inert) {
    ConfigNode.Mapping none = ConfigNode.Mapping.empty(FileLine.of(FILE));
    ConfigNode.Mapping root =
        Files.exists(directory.resolve(FILE))
            ? problems.attempt(() -> YamlReader.read(directory, FILE)).orElse(none)
            : none;
    String name =
        problems.attempt(() -> Options.read(root, OPTIONS, inert).get(NAME)).orElse("default");
    Options state =
        problems
            .attempt(() -> Options.read(root.section("state"), StateSpec.OPTIONS, inert))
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
            problems.attempt(() -> THREADS.shape().read(entry.key(), entry.value())).orElse(null);
      } else {
        inert.accept(entry);
      }
    }
    return new ProjectSettings(name, vars, threads, state);
  }
}
