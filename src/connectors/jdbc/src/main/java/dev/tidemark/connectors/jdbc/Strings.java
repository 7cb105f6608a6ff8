package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import java.util.function.Function;

/** Builds the text of SQL statements and messages. Nothing is quoted or escaped here. */
public final class Strings {
  private Strings() {}

  /** Does the same as {@link String#format}, but does not depend on the JVM's locale. */
  public static String format(String template, Object... arguments) {
    return String.format(Locale.ROOT, template, arguments);
  }

  /** Returns the text of each item, separated by commas. */
  public static <T> String list(Collection<T> items, Function<T, String> toText) {
    return join(", ", items, toText);
  }

  public static <T> String join(String separator, Collection<T> items, Function<T, String> toText) {
    return items.stream().map(toText).collect(joining(separator));
  }
}
