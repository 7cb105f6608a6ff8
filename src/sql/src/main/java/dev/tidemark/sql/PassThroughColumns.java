package dev.tidemark.sql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps the columns that a row-wise query only passes through out of DuckDB. DuckDB returns the
 * other columns and the number of each selected row. The rest is copied from the input.
 */
final class PassThroughColumns {
  private final BoundSqlQuery whole;
  private final BoundSqlQuery computed;
  private final Vector numbers = new Vector(RowWiseQueryRewriter.ROW_NUMBER.type());
  private final Batch picked;

  private PassThroughColumns(BoundSqlQuery whole, BoundSqlQuery computed) {
    this.whole = whole;
    this.computed = computed;
    picked = new Batch(whole.output());
  }

  /** Applies only to a single SELECT from the source, where each name is a source column. */
  static Optional<PassThroughColumns> of(BoundSqlQuery bound, SqlParser parser) {
    Schema input = bound.input();
    if (bound.origins().isEmpty()
        || !bound.query().refs().isEmpty()
        || bound.query().root().all("SELECT_NODE").size() > 1
        || input.find(RowWiseQueryRewriter.ROW_NUMBER.name()).isPresent()
        || bound.output().find(RowWiseQueryRewriter.ROW_NUMBER.name()).isPresent()) {
      return Optional.empty();
    }
    RowWiseQueryRewriter rewriter = new RowWiseQueryRewriter(bound.query());
    if (rewriter.findObstacle(input).isPresent()) {
      return Optional.empty();
    }
    rewriter.addRowNumbers(parser);
    List<String> names =
        bound.output().names().stream().filter(name -> !bound.origins().containsKey(name)).toList();
    BoundSqlQuery computed =
        RowWiseQueryRewriter.numbered(withoutUnusedColumns(bound), rewriter.print(parser), names);
    return Optional.of(new PassThroughColumns(bound, computed));
  }

  /** Removes the source columns that the query uses only through a plain star. */
  private static BoundSqlQuery withoutUnusedColumns(BoundSqlQuery bound) {
    SqlNode root = bound.query().root();
    long plainStars = root.list("select_list").stream().filter(SqlNode::isStar).count();
    if (root.all("STAR").size() > plainStars
        || !root.all("POSITIONAL_REFERENCE").isEmpty()
        || root.path("from_table").has("column_name_alias")) {
      return bound;
    }
    String text = Identifiers.fold(root.json().toString());
    Schema input = bound.input();
    // The first column stays, because a star must match at least one column.
    Set<String> unnamed =
        input.names().stream()
            .skip(1)
            .filter(name -> name.matches("\\w+") && bound.origins().containsKey(name))
            .filter(name -> !text.contains('"' + Identifiers.fold(name) + '"'))
            .collect(toSet());
    Predicate<Column> stays = column -> !unnamed.contains(column.name());
    return new BoundSqlQuery(
        bound.query(),
        bound.sql(),
        Map.of(bound.query().sources().get(0), input.filter(stays)),
        bound.actual().filter(stays),
        bound.output().filter(stays),
        bound.origins());
  }

  /** The part of the query that DuckDB runs. */
  BoundSqlQuery computed() {
    return computed;
  }

  /** The rows of the query's input, each with its number. */
  Batch numbered(Batch input) {
    numbers.truncate(input.rows());
    while (numbers.size() < input.rows()) {
      numbers.addLong(numbers.size());
    }
    List<Vector> vectors = new ArrayList<>();
    for (Column column : computed.input().columns()) {
      boolean isNumber = column.equals(RowWiseQueryRewriter.ROW_NUMBER);
      vectors.add(isNumber ? numbers : input.vector(input.schema().indexOf(column.name())));
    }
    return new Batch(computed.input(), vectors);
  }

  /** Adds the passed-through columns of {@code input} to a batch of DuckDB's result. */
  Batch withPassedColumns(Batch result, Batch input) {
    int rows = result.rows();
    long[] passed = result.vector(result.schema().size() - 1).longs();
    boolean isAll = Arrays.equals(passed, 0, rows, numbers.longs(), 0, input.rows());
    picked.clear();
    List<Vector> vectors = new ArrayList<>();
    int next = 0;
    for (Column column : whole.output().columns()) {
      ColumnOrigin origin = whole.origins().get(column.name());
      Vector vector =
          origin == null
              ? result.vector(next++)
              : input.vector(input.schema().indexOf(origin.column()));
      if (origin != null && !isAll) {
        Vector some = picked.vector(vectors.size());
        for (int row = 0; row < rows; row++) {
          some.addFrom(vector, (int) passed[row]);
        }
        vector = some;
      }
      vectors.add(vector);
    }
    return new Batch(whole.output(), vectors);
  }
}
