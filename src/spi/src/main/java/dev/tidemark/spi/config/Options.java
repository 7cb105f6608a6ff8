package dev.tidemark.spi.config;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The checked values of one map of settings, and where each was written. */
public record Options(
    Map<String, Serializable> values, Map<String, FileLine> places, FileLine place)
    implements Serializable {

  /** Values that need no checking, all of which count as written at one place. */
  public static Options of(Map<String, Serializable> values, FileLine place) {
    Map<String, FileLine> places = new TreeMap<>();
    values.keySet().forEach(name -> places.put(name, place));
    return new Options(values, places, place);
  }

  /**
   * Checks a map against its declarations, and reports all that is wrong with it.
   *
   * @param ignored is told of each key that has no effect
   */
  public static Options read(
      ConfigNode.Mapping written, List<Option<?>> declared, Consumer<ConfigNode.Entry> ignored) {
    ProblemCollector problems = new ProblemCollector();
    Map<String, Serializable> values = new TreeMap<>();
    Map<String, FileLine> places = new TreeMap<>();
    for (ConfigNode.Entry entry : written.entries()) {
      places.put(entry.key(), entry.place());
      Option<?> option =
          declared.stream().filter(o -> o.name().equals(entry.key())).findFirst().orElse(null);
      if (option == null) {
        problems.add(unknown(entry, declared));
      } else if (option.use() == Option.Use.IGNORED) {
        ignored.accept(entry);
      } else if (option.use() != Option.Use.CUSTOM && option.use() != Option.Use.SECRET) {
        problems
            .attempt(() -> value(option, entry))
            .ifPresent(value -> values.put(entry.key(), value));
      }
    }
    for (Option<?> option : declared) {
      if (option.use() == Option.Use.REQUIRED && !places.containsKey(option.name())) {
        problems.add(
            ErrorCode.BAD_VALUE,
            Problem.quote(option.name()) + " is missing",
            written.place(),
            "add it. " + option.help());
      }
    }
    problems.throwIfAny();
    return new Options(values, places, written.place());
  }

  private static Serializable value(Option<?> option, ConfigNode.Entry entry) {
    if (option.use() == Option.Use.UNSUPPORTED) {
      throw new TidemarkException(
          Problem.notSupported(Problem.quote(entry.key()), entry.place(), "remove it"));
    }
    if (entry.value() instanceof ConfigNode.Scalar scalar
        && option.unsupportedValues().contains(scalar.text())) {
      throw new TidemarkException(
          Problem.notSupported(
              "'" + entry.key() + ": " + scalar.text() + "'",
              entry.place(),
              "use " + option.type().description()));
    }
    return option.type().read(entry.key(), entry.value());
  }

  private static Problem unknown(ConfigNode.Entry entry, List<Option<?>> declared) {
    List<String> usable =
        declared.stream()
            .filter(o -> o.use() != Option.Use.UNSUPPORTED && o.use() != Option.Use.IGNORED)
            .map(Option::name)
            .toList();
    // "password:secret" with no space is one key to YAML, so show no more than the name.
    String key = entry.key().replaceFirst("(?s)([:= ]).+", "$1...");
    String fix =
        key.endsWith("...")
            ? "write key: value, with a space after the colon"
            : NameSuggestions.nearest(key, declared.stream().map(Option::name).toList())
                .orElseGet(() -> NameSuggestions.among(key, usable));
    return new Problem(
        ErrorCode.UNKNOWN_KEY, "unknown key " + Problem.quote(key), entry.place(), fix);
  }

  /** The value that the project gave, without the fallback. */
  @SuppressWarnings("unchecked") // The value was read by this option's own shape.
  public <T extends Serializable> Optional<T> find(Option<T> option) {
    return Optional.ofNullable((T) values.get(option.name()));
  }

  /** The value of an option that is required or has a fallback. */
  public <T extends Serializable> T get(Option<T> option) {
    return find(option).orElseGet(() -> requireNonNull(option.defaultValue(), option.name()));
  }

  /** These options with one more value, which the user has not written. */
  public <T extends Serializable> Options with(Option<T> option, T value) {
    Map<String, Serializable> more = new TreeMap<>(values);
    more.put(option.name(), value);
    return new Options(more, places, place);
  }

  public boolean has(Option<?> option) {
    return places.containsKey(option.name());
  }

  /** Where the option was written, or else where its map was. */
  public FileLine placeOf(Option<?> option) {
    return places.getOrDefault(option.name(), place);
  }

  /** Refuses options that would have no effect. {@code reason} completes "it applies only ...". */
  public void refuse(String reason, Option<?>... options) {
    refuseWithFix(reason, "remove it", options);
  }

  /** The same, with another fix than removing the option. */
  public void refuseWithFix(String reason, String fix, Option<?>... options) {
    ProblemCollector problems = new ProblemCollector();
    for (Option<?> option : options) {
      if (has(option)) {
        problems.add(
            ErrorCode.CONFLICT,
            Problem.quote(option.name()) + " applies only " + reason,
            placeOf(option),
            fix);
      }
    }
    problems.throwIfAny();
  }
}
