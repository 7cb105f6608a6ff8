package dev.tidemark.spi.config;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.File;
import java.io.Serializable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a setting's value looks like, and how to read it.
 *
 * @param description completes "must be ..."
 * @param reader gives an empty result for a node that is not of this type
 * @param choices all that it may be, if there are just a few
 */
public record OptionType<T extends Serializable>(
    String description, Function<ConfigNode, Optional<T>> reader, List<String> choices) {
  public static final OptionType<String> TEXT =
      scalar("text", text -> Optional.of(text).filter(t -> t.indexOf('\0') < 0));
  public static final OptionType<String> NAME =
      scalar("a name", text -> Optional.of(text).filter(t -> !t.isBlank() && t.indexOf('\0') < 0));

  /** A file or folder. Backslashes are read as slashes, so a project can move between systems. */
  public static final OptionType<String> PATH =
      new OptionType<>(
          "a path", node -> NAME.reader().apply(node).map(text -> path(text, node.place())));

  public static final OptionType<Boolean> FLAG =
      scalar(
          "true or false",
          text ->
              switch (text.toLowerCase(Locale.ROOT)) {
                case "true" -> Optional.of(true);
                case "false" -> Optional.of(false);
                default -> Optional.empty();
              });
  public static final OptionType<Character> CHARACTER =
      scalar(
          "one character",
          text -> {
            String typed = text.equals("\\t") ? "\t" : text;
            return typed.length() == 1 && !typed.equals("\n") && !typed.equals("\r")
                ? Optional.of(typed.charAt(0))
                : Optional.empty();
          });
  public static final OptionType<Duration> DURATION =
      scalar("a duration such as 30s or 7d", OptionType::duration);
  public static final OptionType<ArrayList<String>> NAMES =
      new OptionType<>("a list of names", OptionType::names);

  public OptionType(String description, Function<ConfigNode, Optional<T>> reader) {
    this(description, reader, List.of());
  }

  /** A type whose values are single scalars. Environment variables are expanded before parsing. */
  public static <T extends Serializable> OptionType<T> scalar(
      String description, Function<String, Optional<T>> parse) {
    return new OptionType<>(
        description,
        node ->
            node instanceof ConfigNode.Scalar scalar
                ? parse.apply(EnvironmentVariables.expand(scalar.text(), scalar.place()))
                : Optional.empty());
  }

  /** Text that matches a regular expression. */
  public static OptionType<String> matching(String description, String regex) {
    return scalar(description, text -> Optional.of(text).filter(t -> t.matches(regex)));
  }

  public static OptionType<Integer> number(int least, int most) {
    return scalar(
        "a whole number from " + least + " to " + most,
        text ->
            Optional.of(text)
                .filter(t -> t.matches("\\d{1,9}"))
                .map(Integer::parseInt)
                .filter(n -> n >= least && n <= most));
  }

  public static OptionType<String> oneOf(String... choices) {
    OptionType<String> shape =
        scalar(
            "one of " + String.join(", ", choices),
            text -> Optional.of(text.toLowerCase(Locale.ROOT)).filter(List.of(choices)::contains));
    return new OptionType<>(shape.description, shape.reader, List.of(choices));
  }

  /** Reads the value of the setting {@code key}, or says what is wrong with it. */
  public T read(String key, ConfigNode node) {
    return reader
        .apply(node)
        .orElseThrow(
            () -> {
              String written =
                  node instanceof ConfigNode.Scalar scalar
                      ? ", not " + Problem.quote(scalar.text())
                      : "";
              return new TidemarkException(
                  ErrorCode.BAD_VALUE,
                  Problem.quote(key) + " must be " + description + written,
                  node.place(),
                  "correct the value");
            });
  }

  /** Reads digits and one of {@code ms s m h d}. */
  public static Optional<Duration> duration(String text) {
    Matcher parts = Pattern.compile("(\\d{1,9})(ms|s|m|h|d)").matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    ChronoUnit unit =
        switch (parts.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    return Optional.of(Duration.of(Long.parseLong(parts.group(1)), unit));
  }

  private static String path(String text, FileLine place) {
    if (text.chars().anyMatch(Character::isISOControl)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "the path "
              + Problem.quote(text)
              + " holds a control character, which is what \\n or \\t in quotes stands for",
          place,
          "write / between folders");
    }
    if (File.separatorChar == '/' && text.matches("(?s)([A-Za-z]:[\\\\/]|\\\\\\\\).*")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "the path " + Problem.quote(text) + " is on a Windows drive or share",
          place,
          "give its path on this machine, or one relative to the project");
    }
    return text.replace('\\', '/');
  }

  private static Optional<ArrayList<String>> names(ConfigNode node) {
    List<ConfigNode> items =
        node instanceof ConfigNode.Sequence list ? list.items() : List.of(node);
    ArrayList<String> names = new ArrayList<>();
    items.forEach(item -> NAME.reader().apply(item).ifPresent(names::add));
    return names.isEmpty() || Set.copyOf(names).size() < items.size()
        ? Optional.empty()
        : Optional.of(names);
  }
}
