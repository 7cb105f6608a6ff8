package dev.tidemark.spi.config;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one setting. Parsing, "did you mean" and the reference page all come from it.
 *
 * <pre>{@code
 * Option<Integer> PORT = Option.of("port", OptionType.number(1, 65_535), "The port.").orElse(5432);
 * }</pre>
 *
 * <p>A value's class must come from the JDK or from this SPI, because values are sent to workers.
 *
 * @param defaultValue the value if the setting is absent
 * @param unsupportedValues values that this version knows of and refuses
 */
public record Option<T extends Serializable>(
    String name,
    OptionType<T> type,
    String help,
    Use use,
    @Nullable T defaultValue,
    Set<String> unsupportedValues) {

  /** What happens when a project has the key, or lacks it. */
  public enum Use {
    OPTIONAL,
    REQUIRED,
    /** The caller reads the value itself, as it does for a nested map. */
    CUSTOM,
    /** The value is a {@link Secret} of the connection, and is not among its options. */
    SECRET,
    /** Accepted with no effect, so that the projects of the loader pz can be read. */
    IGNORED,
    /** Refused as not supported. */
    UNSUPPORTED
  }

  public static <T extends Serializable> Option<T> of(
      String name, OptionType<T> type, String help) {
    return new Option<>(name, type, help, Use.OPTIONAL, null, Set.of());
  }

  public static Option<String> custom(String name, String looksLike, String help) {
    return of(name, new OptionType<>(looksLike, OptionType.TEXT.reader()), help).as(Use.CUSTOM);
  }

  /** A password or a key. Read it with {@code connection.secrets().get(name).reveal()}. */
  public static Option<String> secret(String name, String help) {
    return of(name, OptionType.TEXT, help).as(Use.SECRET);
  }

  public static Option<String> ignored(String name) {
    return of(name, OptionType.TEXT, "").as(Use.IGNORED);
  }

  /** The options given, followed by keys that are refused as not supported. */
  public static List<Option<?>> withUnsupported(List<Option<?>> options, String... laterNames) {
    List<Option<?>> all = new ArrayList<>(options);
    for (String later : laterNames) {
      all.add(of(later, OptionType.TEXT, "").as(Use.UNSUPPORTED));
    }
    return List.copyOf(all);
  }

  /** The options of two lists, in order. */
  public static List<Option<?>> concat(List<Option<?>> first, List<Option<?>> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  public Option<T> required() {
    return as(Use.REQUIRED);
  }

  public Option<T> orElse(T value) {
    return new Option<>(name, type, help, use, value, unsupportedValues);
  }

  public Option<T> unsupported(String... values) {
    return new Option<>(name, type, help, use, defaultValue, Set.of(values));
  }

  private Option<T> as(Use newUse) {
    return new Option<>(name, type, help, newUse, defaultValue, unsupportedValues);
  }
}
