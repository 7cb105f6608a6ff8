package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.spi.spec.EntityKey;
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
 * Inspects and rewrites a row-wise query, which is a chain of SELECTs over one scan. It changes
 * only its own copies of the syntax trees.
 */
final class RowWiseQueryRewriter {
  /** The column that {@link #addRowNumbers} carries from the scan to the top. */
  static final Column ROW_NUMBER = Column.of("tidemark_row", DataType.of(TypeKind.BIGINT));

  private final SqlQuery query;
  private final Map<String, SqlNode> roots = new HashMap<>();

  /** The outermost SELECT comes first. */
  private final List<SqlNode> selects = new ArrayList<>();

  RowWiseQueryRewriter(SqlQuery query) {
    this.query = query;
    query.withRefs().forEach(part -> roots.put(part.name(), part.root()));
    SqlNode root = requireNonNull(roots.get(query.name()));
    for (SqlNode select = root; select != null; ) {
      selects.add(select);
      SqlNode from = select.path("from_table");
      if (from.relation().isEmpty()) {
        select = from.innerQuery(requireNonNull(root)).orElseThrow();
      } else {
        root = roots.get(from.relation());
        select = root;
      }
    }
  }

  /** The source columns from which an output column is computed. */
  Set<String> sourcesOf(String column) {
    Set<String> names = Set.of(column);
    for (SqlNode select : selects) {
      names = names.stream().flatMap(name -> madeFrom(select, name)).collect(toSet());
    }
    return names;
  }

  private static Stream<String> madeFrom(SqlNode select, String name) {
    List<SqlNode> items = select.list("select_list");
    Stream<SqlNode> replaced =
        items.stream()
            .flatMap(star -> star.list("replace_list").stream())
            .filter(entry -> entry.text("key").equalsIgnoreCase(name));
    return Stream.concat(
            items.stream().filter(item -> item.text("alias").equalsIgnoreCase(name)), replaced)
        .findFirst()
        .map(item -> item.all("COLUMN_REF").stream().map(SqlNode::columnName))
        .orElse(Stream.of(name));
  }

  private static List<SqlNode> expressions(SqlNode select) {
    List<SqlNode> nodes = new ArrayList<>(select.path("select_list").all());
    nodes.addAll(select.path("where_clause").all());
    return nodes;
  }

  /** Describes an expression that would include {@link #ROW_NUMBER} by accident, if any. */
  Optional<String> findObstacle(Schema input) {
    for (SqlNode select : selects) {
      String table = select.path("from_table").alias();
      for (SqlNode node : expressions(select)) {
        if (node.is("COLUMN_REF")
            && node.columnName().equalsIgnoreCase(table)
            && input.find(table).isEmpty()) {
          return Optional.of("a whole row as one value");
        }
        if (node.is("STAR") && node.has("expr")) {
          return Optional.of("columns by a pattern");
        }
      }
    }
    return Optional.empty();
  }

  /** Makes each SELECT return {@link #ROW_NUMBER} as its last column, hidden from stars. */
  void addRowNumbers(SqlParser parser) {
    for (SqlNode select : selects) {
      expressions(select).stream()
          .filter(node -> node.is("STAR"))
          .forEach(star -> star.edit().withArrayProperty("exclude_list").add(ROW_NUMBER.name()));
      select.add("select_list", parser.expression(ROW_NUMBER.name()));
    }
  }

  /** Selects some columns and {@link #ROW_NUMBER} from {@code query}, the rewritten form. */
  static BoundSqlQuery numbered(BoundSqlQuery bound, SqlQuery query, List<String> columns) {
    List<Integer> positions = columns.stream().map(bound.output()::indexOf).toList();
    UnaryOperator<Schema> picked =
        all -> new Schema(positions.stream().map(all::get).toList()).plus(ROW_NUMBER);
    String sql =
        Stream.concat(
                positions.stream().map(position -> "#" + (position + 1)),
                Stream.of(ROW_NUMBER.name()))
            .collect(joining(", ", "SELECT ", " FROM (" + query.sql() + "\n) AS numbered"));
    Map<EntityKey, Schema> inputs = Map.of(query.sources().get(0), bound.input().plus(ROW_NUMBER));
    return new BoundSqlQuery(
        query,
        sql,
        inputs,
        picked.apply(bound.actual()),
        picked.apply(bound.output()),
        bound.origins());
  }

  void dropFilters() {
    selects.forEach(select -> select.edit().putNull("where_clause"));
  }

  /** The query with the changes that were made so far. */
  SqlQuery print(SqlParser parser) {
    return print(
        parser, query, query.refs().stream().map(ref -> print(parser, ref, List.of())).toList());
  }

  private SqlQuery print(SqlParser parser, SqlQuery part, List<SqlQuery> refs) {
    SqlNode root = requireNonNull(roots.get(part.name()));
    return part.rewritten(parser.print(root), root.json().toString(), refs);
  }
}
