package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The SQL fragments, errors and warnings that the sources of all databases share. */
public final class DatabaseReadSupport {

  private DatabaseReadSupport() {}

  /** Returns the read's {@code query} option as a subquery for a FROM clause. */
  public static Optional<String> query(ReadSpec read) {
    return read.options()
        .find(ReadSpec.QUERY)
        .map(sql -> "(" + sql.replaceFirst(";\\s*\\z", "") + "\n) tidemark_query");
  }

  /** Returns the FROM and WHERE clauses of a scan. */
  public static String from(
      String relation, ScanRequest scan, Function<CursorValue, String> literal) {
    CursorRange range = scan.range();
    String condition =
        range == null ? "1 = 1" : range.toSql(Identifiers.quote(range.cursor().column()), literal);
    return " FROM " + relation + " WHERE " + condition;
  }

  public static TidemarkException noSuchTable(ReadSpec read, List<String> tables) {
    List<String> names =
        read.entity().contains(".")
            ? tables
            : tables.stream().map(name -> name.replaceFirst("^(public|main|dbo)\\.", "")).toList();
    String fix =
        names.isEmpty()
            ? "check the connection's settings: that database has no tables"
            : NameSuggestions.among(read.entity(), names);
    return new TidemarkException(
        ErrorCode.MISSING_ENTITY,
        "connection "
            + Problem.quote(read.connection().name())
            + " has no table "
            + Problem.quote(read.entity()),
        read.place(),
        fix);
  }

  /** {@code fix} is the statement that creates the index. */
  public static Problem unindexed(ReadSpec read, Cursor cursor, String fix) {
    return new Problem(
        ErrorCode.UNINDEXED_CURSOR,
        Strings.format(
            "no index of %s starts with the cursor %s, so every run scans the table",
            read.key(), Problem.quote(cursor.column())),
        read.place(),
        fix);
  }

  /** {@code why} completes "because ...". */
  public static Problem lateCommits(ReadSpec read, String why) {
    return new Problem(
        ErrorCode.LATE_COMMITS,
        "a row of " + read.key() + " that commits late could be missed, because " + why,
        read.place(),
        "set 'lookback' under 'sync' to cover the longest delay");
  }

  /** Returns the text that adds a split's condition to a WHERE clause. A whole read has none. */
  public static String andSplit(String split) {
    return split.isEmpty() ? "" : " AND (" + split + ")";
  }
}
