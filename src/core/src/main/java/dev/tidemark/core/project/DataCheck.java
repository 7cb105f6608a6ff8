package dev.tidemark.core.project;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One entry of a sidecar's {@code checks}.
 *
 * @param options those of its kind, and those that every check takes
 */
public record DataCheck(Kind kind, Options options) implements Serializable {
  private static final OptionType<Long> COUNT =
      OptionType.scalar(
          "a whole number",
          text -> Optional.of(text).filter(t -> t.matches("\\d{1,18}")).map(Long::valueOf));

  public static final Option<ArrayList<String>> COLUMNS =
      Option.of("columns", OptionType.NAMES, "The columns. The list may stand in place of the map.")
          .required();
  public static final Option<String> COLUMN =
      Option.of("column", OptionType.NAME, "The column.").required();
  public static final Option<Long> MIN = Option.of("min", COUNT, "The fewest rows of a slice.");
  public static final Option<Long> MAX = Option.of("max", COUNT, "The most rows of a slice.");
  public static final Option<Duration> MAX_AGE =
      Option.of("max_age", OptionType.DURATION, "How old its newest loaded value may be.")
          .required();
  public static final Option<ArrayList<String>> VALUES =
      Option.of(
              "values",
              new OptionType<>("a list of values", DataCheck::values),
              "All that it may hold besides NULL.")
          .required();
  public static final Option<String> NAME =
      Option.of("name", OptionType.NAME, "What to call it.").required();
  public static final Option<String> SQL =
      Option.of(
              "sql",
              OptionType.NAME,
              "A query for the rows that are wrong, over `staging.<pipeline>`.")
          .required();

  private static final Option<String> SEVERITY =
      Option.of(
              "severity",
              OptionType.oneOf("error", "warn"),
              "With `warn`, a failure holds nothing back.")
          .orElse("error");
  private static final Option<Boolean> SAMPLE_VALUES =
      Option.of("sample_values", OptionType.FLAG, "Whether a failure shows rows.").orElse(true);

  /** They may stand beside a check's kind, or in its map. */
  public static final List<Option<?>> OPTIONS = List.of(SEVERITY, SAMPLE_VALUES);

  /** What is checked. */
  public enum Kind {
    NOT_NULL,
    UNIQUE,
    ROW_COUNT,
    FRESHNESS,
    ACCEPTED_VALUES,
    CUSTOM_SQL;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public List<Option<?>> options() {
      return switch (this) {
        case NOT_NULL, UNIQUE -> List.of(COLUMNS);
        case ROW_COUNT -> List.of(MIN, MAX);
        case FRESHNESS -> List.of(COLUMN, MAX_AGE);
        case ACCEPTED_VALUES -> List.of(COLUMN, VALUES);
        case CUSTOM_SQL -> List.of(NAME, SQL);
      };
    }
  }

  /** Reads a sidecar's list, and reports all that is wrong with it. */
  static List<DataCheck> listOf(ConfigNode written) {
    if (written instanceof ConfigNode.Empty) {
      return List.of();
    }
    if (!(written instanceof ConfigNode.Sequence list)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'checks' must be a list",
          written.place(),
          "start each check with a dash, as in - not_null: [id]");
    }
    ProblemCollector problems = new ProblemCollector();
    List<DataCheck> checks =
        list.items().stream()
            .flatMap(item -> problems.attempt(() -> of(item.asMapping("a check"))).stream())
            .toList();
    problems.throwIfAny();
    return checks;
  }

  private static DataCheck of(ConfigNode.Mapping written) {
    Map<Boolean, List<ConfigNode.Entry>> entries =
        written.entries().stream()
            .collect(
                Collectors.partitioningBy(
                    entry ->
                        OPTIONS.stream().anyMatch(option -> option.name().equals(entry.key()))));
    List<ConfigNode.Entry> kinds = requireNonNull(entries.get(false));
    List<String> labels = Stream.of(Kind.values()).map(Kind::label).toList();
    for (ConfigNode.Entry entry : kinds) {
      if (!labels.contains(entry.key())) {
        throw new TidemarkException(
            ErrorCode.UNKNOWN_KEY,
            "unknown key " + Problem.show(entry.key()) + " in a check",
            entry.place(),
            NameSuggestions.among(
                entry.key(),
                Stream.concat(labels.stream(), OPTIONS.stream().map(Option::name)).toList()));
      }
    }
    if (kinds.size() != 1) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "a check has " + kinds.size() + " kinds",
          written.place(),
          "give each a dash of its own, and one of " + String.join(", ", labels));
    }
    ConfigNode.Entry entry = kinds.get(0);
    Kind kind = Kind.valueOf(entry.key().toUpperCase(Locale.ROOT));
    List<ConfigNode.Entry> all = new ArrayList<>(requireNonNull(entries.get(true)));
    all.addAll(
        kind.options().contains(COLUMNS) && !(entry.value() instanceof ConfigNode.Mapping)
            ? List.of(new ConfigNode.Entry(COLUMNS.name(), entry.value(), entry.place()))
            : entry.value().asMapping(entry.key()).entries());
    Options options =
        Options.read(
            new ConfigNode.Mapping(all, entry.place()),
            Stream.concat(kind.options().stream(), OPTIONS.stream()).toList(),
            inert -> {});
    if (kind == Kind.ROW_COUNT
        && (!(options.has(MIN) || options.has(MAX))
            || options.find(MIN).orElse(0L) > options.find(MAX).orElse(Long.MAX_VALUE))) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'row_count' has no range",
          entry.place(),
          "give 'min', or 'max', or both with the lower first");
    }
    return new DataCheck(kind, options);
  }

  private static Optional<ArrayList<String>> values(ConfigNode node) {
    List<ConfigNode> items = node instanceof ConfigNode.Sequence list ? list.items() : List.of();
    ArrayList<String> values = new ArrayList<>();
    items.forEach(item -> OptionType.TEXT.reader().apply(item).ifPresent(values::add));
    return Optional.of(values).filter(all -> !all.isEmpty() && all.size() == items.size());
  }

  /** Whether it looks at a slice before that is published. */
  public boolean isOfSlice() {
    return kind != Kind.FRESHNESS;
  }

  public boolean showsRows() {
    return options.get(SAMPLE_VALUES);
  }

  /** The columns that it names. */
  public List<String> columns() {
    return options
        .find(COLUMNS)
        .<List<String>>map(List::copyOf)
        .orElse(options.find(COLUMN).stream().toList());
  }

  /** An error, or a warning if that is its severity. */
  public Problem failed(String pipeline, String why, String fix) {
    boolean warns = options.get(SEVERITY).equals("warn");
    String title =
        options
            .find(NAME)
            .map(Problem::show)
            .orElse(
                kind.label()
                    + (columns().isEmpty() ? "" : "(" + String.join(", ", columns()) + ")"));
    return new Problem(
        warns ? ErrorCode.CHECK_WARNS : ErrorCode.CHECK_FAILED,
        "the check " + title + " of " + Problem.show(pipeline) + " failed: " + why,
        options.place(),
        fix + (warns ? "" : ", or give the check 'severity: warn'"));
  }
}
