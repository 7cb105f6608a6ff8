package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Runs a pipeline's checks on the rows that it has made of one slice. */
final class DataCheckRunner {
  private static final int ROWS_SHOWN = 5;
  private static final int COLUMNS_SHOWN = 12;

  private final DuckDbSession duck;
  private final SqlQuery query;
  private final Schema columns;
  private final String relation;

  private DataCheckRunner(DuckDbSession duck, SqlQuery query, Schema columns) {
    this.duck = duck;
    this.query = query;
    this.columns = columns;
    relation = PipelineSpec.relation(query.name());
  }

  /**
   * A problem for each check that fails.
   *
   * @param files in the columns of {@link WholeSliceQuery#stagedAs}
   * @param latestBy the key of which only the last row counts, if one does
   */
  static List<Problem> run(
      SqlQuery query, Schema columns, List<Path> files, List<String> latestBy, Path spill) {
    try (DuckDbSession duck = DuckDbSession.inMemory(1, spill)) {
      duck.execute("CREATE SCHEMA " + PipelineSpec.SCHEMA);
      SourceViews.create(duck, query.name(), WholeSliceQuery.over(columns, files, latestBy));
      WholeSliceQuery.prepareForWidth(duck, files);
      DataCheckRunner checks = new DataCheckRunner(duck, query, columns);
      return query.checks().stream()
          .filter(DataCheck::appliesToSlice)
          .flatMap(check -> checks.run(check).stream())
          .toList();
    } catch (SQLException e) {
      throw QueryBinder.failed(query, e);
    }
  }

  private Optional<Problem> run(DataCheck check) {
    try {
      return failure(check)
          .map(
              why ->
                  check.failed(query.name(), why, "correct the rows at the source or in the SQL"));
    } catch (SQLException e) {
      throw new TidemarkException(
              ErrorCode.SQL_FAILED,
              "a check could not run: " + DuckDbSession.reason(e),
              check.options().place(),
              "correct it; the slice is " + relation)
          .because(e);
    }
  }

  private Optional<String> failure(DataCheck check) throws SQLException {
    Options options = check.options();
    List<String> names = check.columnsAmong(columns, query.name());
    String all = Identifiers.quoteAll(names);
    String from = " FROM " + relation;
    return switch (check.kind()) {
      case NOT_NULL ->
          wrong(
              check,
              "SELECT *"
                  + from
                  + " WHERE "
                  + names.stream()
                      .map(name -> Identifiers.quote(name) + " IS NULL")
                      .collect(joining(" OR ")),
              "row",
              "with NULL");
      case UNIQUE ->
          wrong(
              check,
              "SELECT "
                  + all
                  + ", count(*) AS times"
                  + from
                  + " GROUP BY "
                  + all
                  + " HAVING count(*) > 1",
              "value",
              "in more than one row");
      case ACCEPTED_VALUES ->
          wrong(
              check,
              "SELECT *"
                  + from
                  + " WHERE "
                  + all
                  + " NOT IN ("
                  + options.get(DataCheck.VALUES).stream()
                      .map(Identifiers::literal)
                      .collect(joining(", "))
                  + ")",
              "row",
              "with another value");
      case CUSTOM_SQL ->
          wrong(check, options.get(DataCheck.SQL).replaceFirst(";\\s*\\z", ""), "row", "found");
      case ROW_COUNT -> {
        long rows = count("SELECT 1" + from);
        yield options
            .find(DataCheck.MIN)
            .filter(min -> rows < min)
            .map(min -> "fewer than " + min)
            .or(
                () ->
                    options
                        .find(DataCheck.MAX)
                        .filter(max -> rows > max)
                        .map(max -> "more than " + max))
            .map(limit -> "the slice has " + amount(rows, "row") + ", " + limit);
      }
      case FRESHNESS -> Optional.empty();
    };
  }

  private long count(String sql) throws SQLException {
    return Long.parseLong(duck.rows("SELECT count(*) FROM (" + sql + "\n)").get(0).get(0));
  }

  private static String amount(long count, String unit) {
    return String.format(Locale.ROOT, "%,d %s%s", count, unit, count == 1 ? "" : "s");
  }

  private Optional<String> wrong(DataCheck check, String sql, String unit, String how)
      throws SQLException {
    long count = count(sql);
    if (count == 0) {
      return Optional.empty();
    }
    StringJoiner shown =
        new StringJoiner(", ", count > ROWS_SHOWN ? ", such as " : ": ", "").setEmptyValue("");
    if (check.showsRows()) {
      // Of a wide row, the columns that were checked are always among those shown.
      List<String> all = duck.describe("SELECT * FROM (" + sql + "\n)").names();
      List<String> names =
          all.stream()
              .filter(
                  name ->
                      all.indexOf(name) < COLUMNS_SHOWN
                          || check.columns().stream().anyMatch(name::equalsIgnoreCase))
              .toList();
      String values =
          names.stream()
              .map(Identifiers::quote)
              .map(name -> name + " IS NULL, left(CAST(" + name + " AS VARCHAR), 1000)")
              .collect(joining(", "));
      for (List<String> row :
          duck.rows(
              "SELECT "
                  + values
                  + " FROM ("
                  + sql
                  + "\n) ORDER BY "
                  + Identifiers.quote(names.get(0))
                  + " LIMIT "
                  + ROWS_SHOWN)) {
        shown.add(
            IntStream.range(0, names.size())
                .mapToObj(
                    i ->
                        names.get(i)
                            + " = "
                            + (row.get(2 * i).equals("true")
                                ? "NULL"
                                : Problem.quote(row.get(2 * i + 1))))
                .collect(joining(", ", "(", ")")));
      }
    }
    return Optional.of(amount(count, unit) + " " + how + shown);
  }
}
