package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
 * A query that ends in ORDER BY, taken apart so that its rows can be sorted outside DuckDB.
 *
 * @param sql gives the query's columns in any order of rows, and then a key whose bytes sort as the
 *     rows should
 * @param offset how many of the sorted rows to pass over
 * @param limit the most rows to give
 */
record SortedQuery(String sql, long offset, long limit) {
  static final Column KEY = Column.of("tidemark_key", DataType.of(TypeKind.BINARY));

  /** Nothing if the query has no ORDER BY of its own, or has one that cannot be taken apart. */
  static Optional<SortedQuery> of(BoundSqlQuery bound, DuckDbSession duck) throws SQLException {
    SqlParser parser = new SqlParser(duck);
    ObjectNode root = parser.parse(bound.sql(), bound.query().file());
    List<JsonNode> modifiers = SyntaxTrees.list(root, "modifiers");
    JsonNode limits = root.path("modifiers").path(1);
    if (modifiers.isEmpty()
        || !SyntaxTrees.is(modifiers.get(0), "ORDER_MODIFIER")
        || modifiers.size() > (SyntaxTrees.is(limits, "LIMIT_MODIFIER") ? 2 : 1)) {
      return Optional.empty();
    }
    long offset = number(limits.path("offset"), 0);
    long limit = number(limits.path("limit"), Long.MAX_VALUE);
    List<JsonNode> added = new ArrayList<>();
    StringBuilder key = new StringBuilder();
    List<Integer> keyPlaces = new ArrayList<>();
    for (JsonNode order : SyntaxTrees.list(modifiers.get(0), "orders")) {
      List<Integer> places = placesOf(order.path("expression"), bound.actual(), added);
      if (places.isEmpty()) {
        return Optional.empty();
      }
      String direction =
          (SyntaxTrees.text(order, "type").startsWith("DESC") ? "DESC" : "ASC")
              + (SyntaxTrees.text(order, "null_order").endsWith("FIRST")
                  ? " NULLS FIRST"
                  : " NULLS LAST");
      keyPlaces.addAll(places);
      places.forEach(place -> key.append("#" + place + ", '" + direction + "', "));
    }
    // GROUP BY ALL would group by a new item too, and a UNION has no select list to add to.
    boolean takesItems =
        SyntaxTrees.is(root, "SELECT_NODE")
            && !SyntaxTrees.text(root, "aggregate_handling").startsWith("FORCE");
    if (offset < 0 || limit < 0 || (!added.isEmpty() && !takesItems)) {
      return Optional.empty();
    }
    root.putArray("modifiers");
    added.forEach(item -> root.withArrayProperty("select_list").add(item));
    String unsorted = parser.print(root);
    Schema items = duck.describe(unsorted);
    if (!sortsByKey(bound, keyPlaces.stream().map(place -> items.get(place - 1)))) {
      return Optional.empty();
    }
    String columns =
        IntStream.rangeClosed(1, bound.actual().size())
            .mapToObj(i -> "#" + i)
            .collect(joining(", "));
    // The empty text makes the key a BLOB, even where a BIGINT could hold it.
    String sql =
        "SELECT "
            + columns
            + ", create_sort_key("
            + key
            + "'', 'ASC NULLS LAST') FROM ("
            + unsorted
            + "\n) AS unsorted";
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
   * The select items that one term of ORDER BY stands for, counted from 1; none if that is unclear.
   * An expression that is no item yet is put in {@code added}.
   */
  private static List<Integer> placesOf(JsonNode term, Schema output, List<JsonNode> added) {
    if (SyntaxTrees.is(term, "CONSTANT")) {
      long place = number(term, 0);
      return place < 1 || place > output.size() ? List.of() : List.of((int) place);
    }
    if (SyntaxTrees.is(term, "STAR")
        && !SyntaxTrees.has(term, "expr")
        && !SyntaxTrees.has(term, "exclude_list")) {
      boolean isAll =
          !SyntaxTrees.has(term, "replace_list")
              && SyntaxTrees.text(term, "relation_name").isEmpty();
      return isAll && term.path("columns").asBoolean()
          ? IntStream.rangeClosed(1, output.size()).boxed().toList()
          : List.of();
    }
    if (Stream.of("STAR", "POSITIONAL_REFERENCE")
        .anyMatch(kind -> !SyntaxTrees.all(term, kind).isEmpty())) {
      return List.of();
    }
    if (SyntaxTrees.is(term, "COLUMN_REF") && SyntaxTrees.qualifier(term).isEmpty()) {
      Optional<Column> named = output.find(SyntaxTrees.columnName(term));
      if (named.isPresent()) {
        return List.of(output.indexOf(named.get().name()) + 1);
      }
    }
    added.add(term);
    return List.of(output.size() + added.size());
  }

  /** The value of a whole number, or -1 for any other expression. */
  private static long number(JsonNode expression, long absent) {
    if (expression.isMissingNode() || expression.isNull()) {
      return absent;
    }
    JsonNode value = expression.path("value");
    return SyntaxTrees.is(expression, "CONSTANT")
            && SyntaxTrees.text(value.path("type"), "id").matches("INTEGER|BIGINT")
        ? value.path("value").asLong(-1)
        : -1;
  }
}
