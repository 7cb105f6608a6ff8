package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.connector.Load;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Leaves one staged row for each key of a merge, and says which of two rows comes later. */
record StagedKeys(Session session, Table table, Load load, Load.Merge merge, String staged) {
  /** Refuses NULL keys, removes the rows that lose to another, and says how many did. */
  long settle() {
    for (String name : merge.keys()) {
      if (session
          .first(
              table.limitOne(
                  "SELECT 1 FROM " + staged + " WHERE " + Identifiers.quote(name) + " IS NULL"))
          .isPresent()) {
        throw new TidemarkException(
            Code.BAD_KEY,
            "the merge key " + Problem.show(name) + " is NULL in a row",
            null,
            "correct the row at the source, or filter it out in the SQL");
      }
    }
    Schema key = load.key();
    String keys =
        key.columns().stream()
            .map(column -> table.exact(Identifiers.quote(column.name()), table.typeOf(column, key)))
            .collect(joining(", "));
    List<List<String>> repeated =
        session.rows(
            table.limitOne(
                table.selectManyGroups()
                    + " "
                    + Identifiers.quoteAll(key.names())
                    + " FROM "
                    + staged
                    + " GROUP BY "
                    + Identifiers.quoteAll(key.names())
                    + (keys.equals(Identifiers.quoteAll(key.names())) ? "" : ", " + keys)
                    + " HAVING count(*) > 1"));
    if (repeated.isEmpty()) {
      return 0;
    }
    if (merge.refusesRepeats()) {
      throw new TidemarkException(
          Code.BAD_KEY,
          "the key ("
              + String.join(", ", merge.keys())
              + ") = "
              + Problem.show(String.join(", ", repeated.get(0)))
              + " is in more than one row",
          null,
          "correct the rows, or remove 'duplicates: fail' to keep the latest");
    }
    String tag = Identifiers.quote(Stage.TAG);
    String order =
        Stream.concat(merge.orderBy().stream().map(this::highestFirst), Stream.of(tag + " DESC"))
            .collect(joining(", "));
    String ranked =
        "SELECT "
            + tag
            + ", row_number() OVER (PARTITION BY "
            + keys
            + " ORDER BY "
            + order
            + ") AS tidemark_rank FROM "
            + staged;
    return session.execute(
        "DELETE FROM "
            + staged
            + " WHERE "
            + tag
            + " IN (SELECT "
            + tag
            + " FROM ("
            + ranked
            + ") ranked WHERE tidemark_rank > 1)");
  }

  /** A number that is stored as its text must not sort as text. */
  private String highestFirst(String name) {
    Column column = load.staged().get(load.staged().indexOf(name));
    String quoted = Identifiers.quote(name);
    return "CASE WHEN "
        + quoted
        + " IS NULL THEN 1 ELSE 0 END, "
        + (isNumberAsText(column, table.typeOf(column))
            ? table.approximate(quoted) + " DESC, "
            : "")
        + quoted
        + " DESC";
  }

  /** A condition that the target's row does not come after the staged one. */
  String isNotOutranked(List<TargetColumn> columns) {
    return "CASE WHEN " + isHigher(merge.orderBy(), columns) + " THEN 1 ELSE 0 END = 0";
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
    return String.format(
        Locale.ROOT,
        "(%1$s > %2$s OR (%2$s IS NULL AND %1$s IS NOT NULL) OR ((%1$s = %2$s OR (%1$s IS NULL AND"
            + " %2$s IS NULL)) AND %3$s))",
        comparable.apply(column.held()),
        comparable.apply(column.offered(table)),
        isHigher(order.subList(1, order.size()), columns));
  }

  private static boolean isNumberAsText(Column column, String type) {
    return column.kind().family() == Kind.DECIMAL && type.matches("(?i).*(text|char|clob).*");
  }
}
