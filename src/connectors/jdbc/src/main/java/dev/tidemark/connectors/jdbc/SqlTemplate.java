package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in a SQL template. Each {@code {name}} becomes the SQL that was defined for that name, and
 * each {@code {}} becomes the next argument. Inserted text is not searched for placeholders.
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
