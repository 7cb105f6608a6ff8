package dev.tidemark.engine.query;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * One entry in the {@code checks} of a pipeline's sidecar file.
 *
 * @param options the options of this kind of check, and those that every check has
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

  /** The options of every check. They may be written beside the kind, or inside the kind's map. */
  public static final List<Option<?>> OPTIONS = List.of(SEVERITY, SAMPLE_VALUES);

  /** The kinds of check. */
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

  private static Optional<ArrayList<String>> values(ConfigNode node) {
    List<ConfigNode> items = node instanceof ConfigNode.Sequence list ? list.items() : List.of();
    ArrayList<String> values = new ArrayList<>();
    items.forEach(item -> OptionType.TEXT.reader().apply(item).ifPresent(values::add));
    return Optional.of(values).filter(all -> !all.isEmpty() && all.size() == items.size());
  }

  /** Whether the check runs on each slice before the slice is published. */
  public boolean appliesToSlice() {
    return kind != Kind.FRESHNESS;
  }

  public boolean showsRows() {
    return options.get(SAMPLE_VALUES);
  }

  /** The columns that the check names. */
  public List<String> columns() {
    return options
        .find(COLUMNS)
        .<List<String>>map(List::copyOf)
        .orElse(options.find(COLUMN).stream().toList());
  }

  /** The check's columns as the pipeline's output spells them. Throws if one is missing. */
  public List<String> columnsAmong(Schema output, String pipeline) {
    String owner = "the pipeline " + Problem.quote(pipeline);
    return columns().stream()
        .map(name -> output.require(name, owner, options.place()).name())
        .toList();
  }

  /** The problem for a failed check: an error, or a warning if the severity is {@code warn}. */
  public Problem failed(String pipeline, String why, String fix) {
    boolean warns = options.get(SEVERITY).equals("warn");
    String title =
        options
            .find(NAME)
            .map(Problem::quote)
            .orElse(
                kind.label()
                    + (columns().isEmpty() ? "" : "(" + String.join(", ", columns()) + ")"));
    return new Problem(
        warns ? ErrorCode.CHECK_WARNS : ErrorCode.CHECK_FAILED,
        "the check " + title + " of " + Problem.quote(pipeline) + " failed: " + why,
        options.place(),
        fix + (warns ? "" : ", or give the check 'severity: warn'"));
  }

  /** Sends the failures with the severity {@code warn} to a listener, and returns the errors. */
  public static List<Problem> errorsAmong(List<Problem> failures, ProgressListener listener) {
    failures.stream().filter(each -> each.code() == ErrorCode.CHECK_WARNS).forEach(listener::warn);
    return failures.stream().filter(each -> each.code() != ErrorCode.CHECK_WARNS).toList();
  }
}
