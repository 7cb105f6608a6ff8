package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Leaves one staged row for each key of a merge, and says which of two rows comes later.
 *
 * @param loose the keys whose spellings the target takes for one
 */
record StagedRowDeduplicator(
    JdbcSession session,
    TargetTable table,
    SinkLoad load,
    SinkLoad.Merge merge,
    String staged,
    Set<String> loose) {
  static final String TAG = Identifiers.quote(StagingArea.TAG);

  /** Refuses NULL keys, removes the rows that lose to another, and says how many did. */
  long settle() {
    return check() ? keepBest("") : 0;
  }

  /** Refuses NULL keys, and says whether a key repeats, if that is allowed. */
  boolean check() {
    for (String name : merge.keys()) {
      if (has(Identifiers.quote(name) + " IS NULL")) {
        throw new TidemarkException(
            ErrorCode.BAD_KEY,
            "the merge key " + Problem.quote(name) + " is NULL in a row",
            "correct the row at the source, or filter it out in the SQL");
      }
    }
    String names = Identifiers.quoteAll(merge.keys());
    String groups = keys().equals(names) ? names : names + ", " + keys();
    String query =
        Strings.format(
            "%s %s FROM %s GROUP BY %s HAVING count(*) > 1",
            table.selectManyGroups(), names, staged, groups);
    List<List<String>> repeated = session.rows(table.limitOne(query));
    if (!repeated.isEmpty() && merge.refusesRepeats()) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          Strings.format(
              "the key (%s) = %s is in more than one row",
              String.join(", ", merge.keys()), Problem.quote(String.join(", ", repeated.get(0)))),
          "correct the rows, or remove 'duplicates: fail' to keep the latest");
    }
    return !repeated.isEmpty();
  }

  /** Whether some staged row meets a condition. */
  boolean has(String condition) {
    return session.hasRows(table.limitOne("SELECT 1 FROM " + staged + " WHERE " + condition));
  }

  /** What to group staged rows by, so that each group is one row of the target. */
  String keys() {
    return Strings.list(load.key().columns(), this::groupOf);
  }

  private String groupOf(Column key) {
    String name = Identifiers.quote(key.name());
    return loose.contains(key.name())
        ? name
        : table.exact(name, table.typeOf(key, load.primaryKey()));
  }

  /**
   * Keeps the winner among the rows that agree in their keys and, unless it is empty, in {@code
   * also}.
   */
  long keepBest(String also) {
    String groups = keys() + (also.isEmpty() ? "" : ", " + also);
    return remove(
        Strings.format(
            "SELECT %s FROM (SELECT %s, row_number() OVER (PARTITION BY %s ORDER BY %s) AS"
                + " tidemark_rank FROM %s) ranked WHERE tidemark_rank > 1",
            TAG, TAG, groups, bestFirst(), staged));
  }

  /** The order of a key's staged rows in which the winner is first. */
  String bestFirst() {
    return Stream.concat(merge.orderBy().stream().map(this::highestFirst), Stream.of(TAG + " DESC"))
        .collect(joining(", "));
  }

  /** Removes the rows whose tags a query gives. */
  long remove(String tags) {
    return session.execute("DELETE FROM " + staged + " WHERE " + isAmong(tags));
  }

  /** MySQL reads a table that it is changing only through a query that it has to copy. */
  static String isAmong(String tags) {
    return Strings.format(
        "%s IN (SELECT %s FROM (SELECT DISTINCT %s FROM (%s) found) copied)", TAG, TAG, TAG, tags);
  }

  /** A number that is stored as its text must not sort as text. */
  private String highestFirst(String name) {
    Column column = load.staged().get(load.staged().indexOf(name));
    String quoted = Identifiers.quote(name);
    boolean isText = isNumberAsText(column, table.typeOf(column));
    String byNumber = isText ? table.approximate(quoted) + " DESC, " : "";
    return "CASE WHEN " + quoted + " IS NULL THEN 1 ELSE 0 END, " + byNumber + quoted + " DESC";
  }

  /** A condition that the target's row comes after the staged one. */
  String isOutranked(List<TargetColumn> columns) {
    return isHigher(merge.orderBy(), columns);
  }

  /** NULL is lowest. */
  private String isHigher(List<String> order, List<TargetColumn> columns) {
    if (order.isEmpty()) {
      return "1 = 0";
    }
    TargetColumn column =
        columns.stream()
            .filter(each -> each.staged().name().equals(order.get(0)))
            .findFirst()
            .orElseThrow();
    UnaryOperator<String> comparable =
        value -> isNumberAsText(column.staged(), column.type()) ? table.approximate(value) : value;
    return Strings.format(
        "(%1$s > %2$s OR (%2$s IS NULL AND %1$s IS NOT NULL) OR ((%1$s = %2$s OR (%1$s IS NULL AND"
            + " %2$s IS NULL)) AND %3$s))",
        comparable.apply(column.held()),
        comparable.apply(column.offered(table)),
        isHigher(order.subList(1, order.size()), columns));
  }

  private static boolean isNumberAsText(Column column, String type) {
    return column.kind().family() == TypeKind.DECIMAL && TargetColumn.isText(type);
  }
}
