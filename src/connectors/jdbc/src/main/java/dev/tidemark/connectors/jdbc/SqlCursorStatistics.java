package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Identifiers;
import java.util.Optional;
import java.util.function.Function;

/**
 * Queries the database for a cursor's values. With an index, each query reads only a few rows.
 *
 * @param literal writes a value as a literal in the database's dialect
 * @param parse reads the database's text for a value
 */
public record SqlCursorStatistics(
    JdbcSession session,
    String relation,
    Cursor cursor,
    Function<CursorValue, String> literal,
    Function<String, CursorValue> parse)
    implements CursorStatistics {
  @Override
  public Optional<CursorValue> lowest(Interval interval) {
    return nth(interval, "ASC", 0);
  }

  @Override
  public Optional<CursorValue> highest(Interval interval, int skip) {
    return nth(interval, "DESC", skip);
  }

  @Override
  public long count(Interval interval) {
    return session.number(
        "SELECT count(*) FROM " + relation + " WHERE " + interval.toSql(column(), literal));
  }

  @Override
  public long nulls() {
    return session.number("SELECT count(*) FROM " + relation + " WHERE " + column() + " IS NULL");
  }

  private Optional<CursorValue> nth(Interval interval, String direction, int skip) {
    String row =
        Strings.format(
            "SELECT %s AS v FROM %s WHERE %s ORDER BY 1 %s LIMIT 1 OFFSET %s",
            column(), relation, interval.toSql(column(), literal), direction, skip);
    return session.first("SELECT CAST(v AS text) FROM (" + row + ") AS nth").map(parse);
  }

  private String column() {
    return Identifiers.quote(cursor.column());
  }
}
