package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code project.yml} says.
 *
 * @param threads how many splits run at once; null to leave it to the machine
 * @param webhook as it is written, since its variables are needed only by a run
 * @param silenced the warnings that are not shown
 */
public record ProjectSettings(
    String name,
    Map<String, String> vars,
    @Nullable Integer threads,
    Options state,
    @Nullable ConfigNode webhook,
    Set<ErrorCode> silenced) {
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
          Option.custom("notify", "a map", "Who is told of failures."),
          Option.custom("warnings", "a map", "Which warnings are shown."),
          Option.ignored("pz"),
          Option.ignored("connectors"),
          Option.ignored("retention"));
  public static final List<Option<?>> ENGINE_OPTIONS = List.of(THREADS);
  private static final Option<String> WEBHOOK =
      Option.secret(
          "webhook",
          "A URL that gets JSON when an entity starts failing and when it recovers. Best given as"
              + " `${NAME}`.");
  public static final List<Option<?>> NOTIFY_OPTIONS = List.of(WEBHOOK);
  private static final Option<ArrayList<String>> SILENCE =
      Option.of("silence", OptionType.NAMES, "The codes of warnings to hide, such as `TM506`.");
  public static final List<Option<?>> WARNING_OPTIONS = List.of(SILENCE);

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
    problems.check(() -> Options.read(root.section("notify"), NOTIFY_OPTIONS, ignored));
    ConfigNode webhook =
        problems
            .attempt(() -> root.section("notify"))
            .flatMap(notify -> notify.get(WEBHOOK.name()))
            .orElse(null);
    Set<ErrorCode> silenced =
        problems
            .attempt(
                () -> silenced(Options.read(root.section("warnings"), WARNING_OPTIONS, ignored)))
            .orElse(Set.of());
    return new ProjectSettings(name, vars, threads, state, webhook, silenced);
  }

  private static Set<ErrorCode> silenced(Options warnings) {
    Set<ErrorCode> codes = EnumSet.noneOf(ErrorCode.class);
    for (String id : warnings.find(SILENCE).orElseGet(ArrayList::new)) {
      codes.add(
          Stream.of(ErrorCode.values())
              .filter(code -> code.exitCode() == 0 && code.id().equalsIgnoreCase(id))
              .findFirst()
              .orElseThrow(
                  () ->
                      new TidemarkException(
                          ErrorCode.BAD_VALUE,
                          Problem.quote(id) + " is not the code of a warning",
                          warnings.placeOf(SILENCE),
                          "give a code that begins with TM5; an error cannot be hidden")));
    }
    return codes;
  }

  /** The webhook's URL. It usually holds a token, so no error may quote it. */
  public Optional<URI> webhookUrl() {
    if (webhook == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          HttpRequest.newBuilder(
                  URI.create(OptionType.TEXT.reader().apply(webhook).orElse("").strip()))
              .build()
              .uri());
    } catch (IllegalArgumentException quotesTheUrl) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'webhook' is not a URL",
          webhook.place(),
          "write it as https://HOST/PATH");
    }
  }
}
