package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A row-wise query as what it is: filters and projections, one on top of the other, over one scan.
 * It works on copies of the trees.
 */
final class RowWiseQueryRewriter {
  /** The column that {@link #number} carries from the scan to the top. */
  static final Column ROW = Column.of("tidemark_row", DataType.of(TypeKind.BIGINT));

  private final SqlQuery query;
  private final Map<String, ObjectNode> roots = new HashMap<>();

  /** From the top down. */
  private final List<ObjectNode> selects = new ArrayList<>();

  RowWiseQueryRewriter(SqlQuery query) {
    this.query = query;
    query.withRefs().forEach(part -> roots.put(part.name(), part.root()));
    JsonNode root = requireNonNull(roots.get(query.name()));
    for (JsonNode select = root; select != null; ) {
      selects.add((ObjectNode) select);
      JsonNode from = select.path("from_table");
      if (SyntaxTrees.is(from, "SUBQUERY")) {
        select = from.path("subquery").path("node");
      } else if (SyntaxTrees.relation(from).isEmpty()) {
        select = SyntaxTrees.cte(requireNonNull(root), from).orElseThrow();
      } else {
        root = roots.get(SyntaxTrees.relation(from));
        select = root;
      }
    }
  }

  /** The names that an output column is made from, as the scan has them. */
  Set<String> sourcesOf(String column) {
    Set<String> names = Set.of(column);
    for (ObjectNode select : selects) {
      names = names.stream().flatMap(name -> madeFrom(select, name)).collect(toSet());
    }
    return names;
  }

  private static Stream<String> madeFrom(JsonNode select, String name) {
    List<JsonNode> items = SyntaxTrees.list(select, "select_list");
    Stream<JsonNode> replaced =
        items.stream()
            .flatMap(star -> SyntaxTrees.list(star, "replace_list").stream())
            .filter(entry -> SyntaxTrees.text(entry, "key").equalsIgnoreCase(name));
    return Stream.concat(
            items.stream().filter(item -> SyntaxTrees.text(item, "alias").equalsIgnoreCase(name)),
            replaced)
        .findFirst()
        .map(item -> SyntaxTrees.all(item, "COLUMN_REF").stream().map(SyntaxTrees::columnName))
        .orElse(Stream.of(name));
  }

  private static List<ObjectNode> expressions(ObjectNode select) {
    List<ObjectNode> nodes = new ArrayList<>(SyntaxTrees.all(select.path("select_list")));
    nodes.addAll(SyntaxTrees.all(select.path("where_clause")));
    return nodes;
  }

  /** What the SQL takes that would have {@link #ROW} in it, if anything. */
  Optional<String> obstacle(Schema input) {
    for (ObjectNode select : selects) {
      String table = SyntaxTrees.alias(select.path("from_table"));
      for (ObjectNode node : expressions(select)) {
        if (SyntaxTrees.is(node, "COLUMN_REF")
            && SyntaxTrees.columnName(node).equalsIgnoreCase(table)
            && input.find(table).isEmpty()) {
          return Optional.of("a whole row as one value");
        }
        if (SyntaxTrees.is(node, "STAR") && SyntaxTrees.has(node, "expr")) {
          return Optional.of("columns by a pattern");
        }
      }
    }
    return Optional.empty();
  }

  /** Has each level pass {@link #ROW} on as its last column, unseen by any star. */
  void number(SqlParser parser) {
    for (ObjectNode select : selects) {
      expressions(select).stream()
          .filter(node -> SyntaxTrees.is(node, "STAR"))
          .forEach(star -> star.withArrayProperty("exclude_list").add(ROW.name()));
      select.withArrayProperty("select_list").add(parser.expression(ROW.name()));
    }
  }

  /** Some columns of a query, and then {@link #ROW}. {@code query} is the numbered form of it. */
  static BoundSqlQuery numbered(BoundSqlQuery bound, SqlQuery query, List<String> columns) {
    List<Integer> places = columns.stream().map(bound.output()::indexOf).toList();
    UnaryOperator<Schema> picked =
        all -> new Schema(places.stream().map(all::get).toList()).plus(ROW);
    String sql =
        Stream.concat(places.stream().map(place -> "#" + (place + 1)), Stream.of(ROW.name()))
            .collect(joining(", ", "SELECT ", " FROM (" + query.sql() + "\n) AS numbered"));
    return new BoundSqlQuery(
        query,
        sql,
        Map.of(query.sources().get(0), SqlChangeQuery.inputOf(bound).plus(ROW)),
        picked.apply(bound.actual()),
        picked.apply(bound.output()),
        bound.origins());
  }

  void dropFilters() {
    selects.forEach(select -> select.putNull("where_clause"));
  }

  /** The query as it is now. */
  SqlQuery print(SqlParser parser) {
    return print(
        parser, query, query.refs().stream().map(ref -> print(parser, ref, List.of())).toList());
  }

  private SqlQuery print(SqlParser parser, SqlQuery part, List<SqlQuery> refs) {
    ObjectNode root = requireNonNull(roots.get(part.name()));
    return new SqlQuery(
        part.name(),
        part.file(),
        parser.print(root),
        part.written(),
        root.toString(),
        part.route(),
        part.sources(),
        refs,
        part.bounds(),
        part.aggregates(),
        part.checks(),
        part.unknownCall());
  }
}
