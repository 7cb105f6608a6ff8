package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query whose ORDER BY was removed, so that its rows can be sorted outside DuckDB.
 *
 * @param sql returns the unsorted rows, each followed by a key whose bytes sort in the wanted order
 * @param offset how many of the sorted rows to skip
 * @param limit the most rows to return
 */
record SortedQuery(String sql, long offset, long limit) {
  static final Column KEY = Column.of("tidemark_key", DataType.of(TypeKind.BINARY));

  /** Empty if the query has no top-level ORDER BY, or has one that cannot be removed safely. */
  static Optional<SortedQuery> of(BoundSqlQuery bound, DuckDbSession duck) throws SQLException {
    SqlParser parser = new SqlParser(duck);
    SqlNode root = parser.parse(bound.sql(), bound.query().file());
    List<SqlNode> modifiers = root.list("modifiers");
    SqlNode limits = root.item("modifiers", 1);
    if (modifiers.isEmpty()
        || !modifiers.get(0).is("ORDER_MODIFIER")
        || modifiers.size() > (limits.is("LIMIT_MODIFIER") ? 2 : 1)) {
      return Optional.empty();
    }
    long offset = number(limits.path("offset"), 0);
    long limit = number(limits.path("limit"), Long.MAX_VALUE);
    List<SqlNode> added = new ArrayList<>();
    StringBuilder key = new StringBuilder();
    List<Integer> keyPositions = new ArrayList<>();
    for (SqlNode order : modifiers.get(0).list("orders")) {
      List<Integer> positions = positionsOf(order.path("expression"), bound.actual(), added);
      if (positions.isEmpty()) {
        return Optional.empty();
      }
      String direction = order.text("type").startsWith("DESC") ? "DESC" : "ASC";
      String nulls = order.text("null_order").endsWith("FIRST") ? "FIRST" : "LAST";
      keyPositions.addAll(positions);
      positions.forEach(
          position -> key.append("#" + position + ", '" + direction + " NULLS " + nulls + "', "));
    }
    // GROUP BY ALL would group by a new item too, and a UNION has no select list to add to.
    boolean takesItems =
        root.is("SELECT_NODE") && !root.text("aggregate_handling").startsWith("FORCE");
    if (offset < 0 || limit < 0 || (!added.isEmpty() && !takesItems)) {
      return Optional.empty();
    }
    root.edit().putArray("modifiers");
    added.forEach(item -> root.add("select_list", item));
    String unsorted = parser.print(root);
    Schema items = duck.describe(unsorted);
    if (!sortsByKey(bound, keyPositions.stream().map(position -> items.get(position - 1)))) {
      return Optional.empty();
    }
    String columns =
        IntStream.rangeClosed(1, bound.actual().size())
            .mapToObj(i -> "#" + i)
            .collect(joining(", "));
    // The empty text makes the key a BLOB, even where a BIGINT could hold it.
    String sortKey = "create_sort_key(" + key + "'', 'ASC NULLS LAST')";
    String sql = "SELECT " + columns + ", " + sortKey + " FROM (" + unsorted + "\n) AS unsorted";
    return Optional.of(new SortedQuery(sql, offset, limit));
  }

  /** ORDER BY applies collations, and normalises a few types, but create_sort_key does neither. */
  private static boolean sortsByKey(BoundSqlQuery bound, Stream<Column> keys) {
    return bound.query().withRefs().stream()
            .noneMatch(part -> Identifiers.fold(part.sql()).contains("collate"))
        && keys.map(TypeNames::of)
            .noneMatch(type -> type.matches("(?s).*(INTERVAL|TIME WITH|VARIANT|BIT).*"));
  }

  /**
   * The select items that a term of ORDER BY refers to, counted from 1; empty if that is unclear.
   * An expression that is not yet a select item is put in {@code added}.
   */
  private static List<Integer> positionsOf(SqlNode term, Schema output, List<SqlNode> added) {
    if (term.is("CONSTANT")) {
      long position = number(term, 0);
      return position < 1 || position > output.size() ? List.of() : List.of((int) position);
    }
    if (term.is("STAR") && !term.has("expr", "exclude_list")) {
      boolean isAll = !term.has("replace_list") && term.text("relation_name").isEmpty();
      return isAll && term.isTrue("columns")
          ? IntStream.rangeClosed(1, output.size()).boxed().toList()
          : List.of();
    }
    if (!term.all("STAR", "POSITIONAL_REFERENCE").isEmpty()) {
      return List.of();
    }
    if (term.is("COLUMN_REF") && term.qualifier().isEmpty()) {
      Optional<Column> named = output.find(term.columnName());
      if (named.isPresent()) {
        return List.of(output.indexOf(named.get().name()) + 1);
      }
    }
    added.add(term);
    return List.of(output.size() + added.size());
  }

  /** The value of a whole number, or -1 for any other expression. */
  private static long number(SqlNode expression, long absent) {
    if (expression.json().isMissingNode() || expression.json().isNull()) {
      return absent;
    }
    SqlNode value = expression.path("value");
    return expression.is("CONSTANT") && value.path("type").text("id").matches("INTEGER|BIGINT")
        ? value.json().path("value").asLong(-1)
        : -1;
  }
}
