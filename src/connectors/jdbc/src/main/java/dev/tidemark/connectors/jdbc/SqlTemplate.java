package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills a statement in: each {@code {name}} with what is known under it, and each {@code {}} with
 * the next argument. What is filled in is not looked at again.
 */
public record SqlTemplate(Map<String, String> names) {
  public static final SqlTemplate PLAIN = new SqlTemplate(Map.of());

  private static final Pattern GAP = Pattern.compile("\\{(\\w*)}");

  public SqlTemplate with(String name, String sql) {
    Map<String, String> more = new HashMap<>(names);
    more.put(name, sql);
    return new SqlTemplate(more);
  }

  public String of(String template, Object... arguments) {
    Iterator<Object> next = Arrays.asList(arguments).iterator();
    return GAP.matcher(template)
        .replaceAll(
            gap ->
                Matcher.quoteReplacement(
                    gap.group(1).isEmpty()
                        ? next.next().toString()
                        : requireNonNull(names.get(gap.group(1)), gap.group())));
  }
}
