package dev.tidemark.engine.query;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What decides the values of a query's rows, without its comments, white space and letter case. It
 * is stored, so what goes into it must not change.
 *
 * @param rows the digest of all but the outermost select list
 * @param columns for each column that the list names: "=" and the name of a column that is passed
 *     on, empty text for a column that is left out, or else the digest of its expression
 * @param star whether every other column is passed on
 */
public record QueryDigest(String rows, Map<String, String> columns, boolean star) {
  public static final String PASSED = "=";

  /**
   * The columns that both versions have, and compute differently.
   *
   * @param atSource whether a source now has a column of this name, which is in lower case
   */
  public List<String> changedSince(QueryDigest old, Predicate<String> atSource) {
    return Stream.concat(old.columns.keySet().stream(), columns.keySet().stream())
        .distinct()
        .sorted()
        .filter(name -> differ(old.expression(name), expression(name), atSource))
        .toList();
  }

  private static boolean differ(String was, String now, Predicate<String> atSource) {
    boolean followsRename =
        was.startsWith(PASSED)
            && now.startsWith(PASSED)
            && !atSource.test(was.substring(1))
            && atSource.test(now.substring(1));
    return !was.isEmpty() && !now.isEmpty() && !was.equals(now) && !followsRename;
  }

  private String expression(String column) {
    return columns.getOrDefault(column, star ? PASSED + column : "");
  }
}
