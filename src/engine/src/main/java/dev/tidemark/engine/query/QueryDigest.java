package dev.tidemark.engine.query;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A summary of a query that ignores comments, white space and letter case. It is stored, so the way
 * it is computed must not change.
 *
 * @param rows the digest of everything except the outermost select list
 * @param columns for each column in the select list: "=" and the name of a column that is passed
 *     on, empty text for an excluded column, or else the digest of the expression
 * @param star whether all other columns are passed on
 */
public record QueryDigest(String rows, Map<String, String> columns, boolean star) {
  public static final String PASSED = "=";

  /**
   * Returns the columns that both versions of the query have, and compute differently.
   *
   * @param atSource whether a source now has a column with this lower-case name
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
