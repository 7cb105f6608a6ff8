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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** Runs a pipeline's data checks on its output for one slice. */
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
   * @param files the output, with the columns of {@link WholeSliceQuery#stagedAs}
   * @param latestBy if not empty, only the last row with each value of this key is checked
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
      String fix = "correct the rows at the source or in the SQL";
      return failure(check).map(why -> check.failed(query.name(), why, fix));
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
    String selectWhere = "SELECT * FROM " + relation + " WHERE ";
    return switch (check.kind()) {
      case NOT_NULL -> {
        String anyNull =
            names.stream()
                .map(name -> Identifiers.quote(name) + " IS NULL")
                .collect(joining(" OR "));
        yield describeFailedRows(check, selectWhere + anyNull, "row", "with NULL");
      }
      case UNIQUE -> {
        String sql = "SELECT " + all + ", count(*) AS times FROM " + relation + " GROUP BY " + all;
        yield describeFailedRows(
            check, sql + " HAVING count(*) > 1", "value", "in more than one row");
      }
      case ACCEPTED_VALUES -> {
        String values =
            options.get(DataCheck.VALUES).stream().map(Identifiers::literal).collect(joining(", "));
        yield describeFailedRows(
            check, selectWhere + all + " NOT IN (" + values + ")", "row", "with another value");
      }
      case CUSTOM_SQL ->
          describeFailedRows(
              check, options.get(DataCheck.SQL).replaceFirst(";\\s*\\z", ""), "row", "found");
      case ROW_COUNT -> describeRowCount(options);
      case FRESHNESS -> Optional.empty();
    };
  }

  private Optional<String> describeRowCount(Options options) throws SQLException {
    long rows = count("SELECT 1 FROM " + relation);
    String has = "the slice has " + amount(rows, "row");
    Optional<String> tooFew =
        options
            .find(DataCheck.MIN)
            .filter(min -> rows < min)
            .map(min -> has + ", fewer than " + min);
    return tooFew.or(
        () ->
            options
                .find(DataCheck.MAX)
                .filter(max -> rows > max)
                .map(max -> has + ", more than " + max));
  }

  private long count(String sql) throws SQLException {
    return Long.parseLong(duck.rows("SELECT count(*) FROM (" + sql + "\n)").get(0).get(0));
  }

  private static String amount(long count, String unit) {
    return String.format(Locale.ROOT, "%,d %s%s", count, unit, count == 1 ? "" : "s");
  }

  private Optional<String> describeFailedRows(DataCheck check, String sql, String unit, String how)
      throws SQLException {
    long count = count(sql);
    if (count == 0) {
      return Optional.empty();
    }
    List<String> examples = check.showsRows() ? examples(check, "(" + sql + "\n)") : List.of();
    String lead = examples.isEmpty() ? "" : count > ROWS_SHOWN ? ", such as " : ": ";
    return Optional.of(amount(count, unit) + " " + how + lead + String.join(", ", examples));
  }

  /** Prints the first rows of a subquery. The checked columns are shown even if the row is wide. */
  private List<String> examples(DataCheck check, String subquery) throws SQLException {
    List<String> all = duck.describe("SELECT * FROM " + subquery).names();
    Predicate<String> isChecked = name -> check.columns().stream().anyMatch(name::equalsIgnoreCase);
    List<String> names =
        all.stream().filter(isChecked.or(name -> all.indexOf(name) < COLUMNS_SHOWN)).toList();
    String values =
        names.stream()
            .map(Identifiers::quote)
            .map(name -> name + " IS NULL, left(CAST(" + name + " AS VARCHAR), 1000)")
            .collect(joining(", "));
    String sql =
        "SELECT " + values + " FROM " + subquery + " ORDER BY " + Identifiers.quote(names.get(0));
    List<String> examples = new ArrayList<>();
    for (List<String> row : duck.rows(sql + " LIMIT " + ROWS_SHOWN)) {
      StringJoiner example = new StringJoiner(", ", "(", ")");
      for (int i = 0; i < names.size(); i++) {
        boolean isNull = row.get(2 * i).equals("true");
        example.add(names.get(i) + " = " + (isNull ? "NULL" : Problem.quote(row.get(2 * i + 1))));
      }
      examples.add(example.toString());
    }
    return examples;
  }
}
