package dev.tidemark.core.config;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A setting, declared once. The declaration drives parsing, "did you mean" and the reference page.
 *
 * @param fallback the value if the setting is absent
 * @param laterValues values that the project format has and this version refuses
 */
public record Option<T extends Serializable>(
    String name,
    OptionType<T> shape,
    String help,
    Use use,
    @Nullable T fallback,
    Set<String> laterValues) {

  /** What happens when a project has the key, or lacks it. */
  public enum Use {
    OPTIONAL,
    REQUIRED,
    /** The caller reads the value itself, as it does for a nested map or a password. */
    BY_HAND,
    /** Accepted with no effect, so that pz projects load. */
    INERT,
    /** Refused as not supported. */
    LATER
  }

  public static <T extends Serializable> Option<T> of(
      String name, OptionType<T> shape, String help) {
    return new Option<>(name, shape, help, Use.OPTIONAL, null, Set.of());
  }

  public static Option<String> byHand(String name, String looksLike, String help) {
    return of(name, new OptionType<>(looksLike, OptionType.TEXT.reader()), help).as(Use.BY_HAND);
  }

  public static Option<String> inert(String name) {
    return of(name, OptionType.TEXT, "").as(Use.INERT);
  }

  /** The options given, followed by keys that are refused as not supported. */
  public static List<Option<?>> withLater(List<Option<?>> options, String... laterNames) {
    List<Option<?>> all = new ArrayList<>(options);
    for (String later : laterNames) {
      all.add(of(later, OptionType.TEXT, "").as(Use.LATER));
    }
    return List.copyOf(all);
  }

  public Option<T> required() {
    return as(Use.REQUIRED);
  }

  public Option<T> orElse(T value) {
    return new Option<>(name, shape, help, use, value, laterValues);
  }

  public Option<T> later(String... values) {
    return new Option<>(name, shape, help, use, fallback, Set.of(values));
  }

  private Option<T> as(Use newUse) {
    return new Option<>(name, shape, help, newUse, fallback, laterValues);
  }
}
