package dev.tidemark.sql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.duck.DuckDbSession;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A plain or row-wise query over the changes of a log. A row that the SQL filters out, or that was
 * deleted, comes out as a delete of its keys, in its place in the log's order.
 *
 * @param logged the columns of the log, which {@link Change#KEPT} counts in
 * @param keys the output columns that a delete has; none to leave deletes out
 * @param fills whether the sinks fill in values that the log left out; see {@link Change#KEPT}
 * @param values gives the output and the number of each row that passes
 * @param deletes gives the keys and the number of every row; null if deletes are left out, or no
 *     SQL runs
 */
public record ChangeQuery(
    BoundQuery bound,
    List<String> logged,
    List<String> keys,
    boolean fills,
    BoundQuery values,
    @Nullable BoundQuery deletes)
    implements Serializable {

  /** Refuses SQL whose rows could not be told apart. */
  public static ChangeQuery of(
      BoundQuery bound, List<String> logged, List<String> keys, boolean fills) {
    if (bound.query().route() == QueryRoute.PLAIN) {
      return new ChangeQuery(bound, logged, keys, fills, bound, null);
    }
    try (DuckDbSession duck = DuckDbSession.inMemory(1, null)) {
      SqlParser parser = new SqlParser(duck);
      RowWiseQueryRewriter chain = new RowWiseQueryRewriter(bound.query());
      chain
          .obstacle(inputOf(bound))
          .ifPresent(
              taken -> {
                throw new TidemarkException(
                    ErrorCode.ILLEGAL_PAIR,
                    "the SQL takes " + taken + ", which it cannot do with the changes of a log",
                    FileLine.of(bound.query().file()),
                    "name the columns");
              });
      chain.number(parser);
      BoundQuery values =
          RowWiseQueryRewriter.numbered(bound, chain.print(parser), bound.output().names());
      chain.dropFilters();
      return new ChangeQuery(
          bound,
          logged,
          keys,
          fills,
          values,
          keys.isEmpty() ? null : RowWiseQueryRewriter.numbered(bound, chain.print(parser), keys));
    }
  }

  static Schema inputOf(BoundQuery bound) {
    return bound.inputs().values().iterator().next();
  }

  /** The source's columns that an output column is made from. */
  public static Set<String> sourcesOf(BoundQuery bound, String column) {
    ColumnOrigin origin = bound.origins().get(column);
    return origin != null
        ? Set.of(origin.column())
        : new RowWiseQueryRewriter(bound.query())
            .sourcesOf(column).stream()
                .map(name -> inputOf(bound).find(name).map(Column::name).orElse(name))
                .collect(toSet());
  }

  public ChangeQueryRunner open() {
    return new ChangeQueryRunner(this);
  }
}
