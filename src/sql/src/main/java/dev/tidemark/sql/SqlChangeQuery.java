package dev.tidemark.sql;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A plain or row-wise query over the changes of a log. A row that the SQL filters out, or that was
 * deleted, comes out as a delete of its keys, in its place in the log's order.
 *
 * @param logged the columns of the log, whose positions {@code ChangeKind.KEPT} lists
 * @param keys the output columns that a delete has; empty to leave deletes out
 * @param fills whether the sinks fill in values that the log left out
 * @param values returns the output and the number of each row that passes the filters
 * @param deletes returns the keys and the number of every row; null without keys or without SQL
 */
record SqlChangeQuery(
    BoundSqlQuery bound,
    List<String> logged,
    List<String> keys,
    boolean fills,
    BoundSqlQuery values,
    @Nullable BoundSqlQuery deletes)
    implements BoundQuery.ForChanges {

  /** Refuses SQL to which row numbers cannot be added. */
  static SqlChangeQuery of(
      BoundSqlQuery bound, List<String> logged, List<String> keys, boolean fills) {
    if (bound.isPlain()) {
      return new SqlChangeQuery(bound, logged, keys, fills, bound, null);
    }
    try (DuckDbSession duck = DuckDbSession.inMemory(1, null)) {
      SqlParser parser = new SqlParser(duck);
      RowWiseQueryRewriter rewriter = new RowWiseQueryRewriter(bound.query());
      Optional<String> obstacle = rewriter.findObstacle(bound.input());
      if (obstacle.isPresent()) {
        throw new TidemarkException(
            ErrorCode.ILLEGAL_PAIR,
            "the SQL takes " + obstacle.get() + ", which is not supported for the changes of a log",
            FileLine.of(bound.query().file()),
            "name the columns");
      }
      rewriter.addRowNumbers(parser);
      BoundSqlQuery values =
          RowWiseQueryRewriter.numbered(bound, rewriter.print(parser), bound.output().names());
      rewriter.dropFilters();
      BoundSqlQuery deletes =
          keys.isEmpty()
              ? null
              : RowWiseQueryRewriter.numbered(bound, rewriter.print(parser), keys);
      return new SqlChangeQuery(bound, logged, keys, fills, values, deletes);
    }
  }

  @Override
  public ChangeQueryRunner open() {
    return new ChangeQueryRunner(this);
  }
}
