package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** How one kind of database is asked for rows. The defaults are standard SQL. */
public interface ReadDialect {
  /**
   * The size of the first fetch. {@link JdbcBatchReader} raises it once it knows how large rows
   * are.
   */
  int FETCH_ROWS = 4;

  /** Adds one value of a result's current row to a vector, NULL included. */
  interface Reader {
    /**
     * Adds exactly one value, or throws a {@link ValueException}.
     *
     * @return false if the value is a date that is on no calendar, and was added as NULL
     */
    boolean read(ResultSet row, int column, Vector into) throws SQLException;
  }

  /**
   * How to select and read one column.
   *
   * @param type what the reader adds, which is converted afterwards if another is wanted
   */
  record Field(String expression, DataType type, Reader reader) {}

  /** {@code column} is as the source described it, and {@code wanted} is its type or else text. */
  Field field(Column column, DataType wanted);

  default String quote(String name) {
    return Identifiers.quote(name);
  }

  /** One row of a query that ends with its ORDER BY. */
  default String nth(String ordered, long skip) {
    return ordered + " OFFSET " + skip + " ROWS FETCH NEXT 1 ROWS ONLY";
  }

  /** A value, given as {@link ValueText} or a cursor spells it, for comparing with a column. */
  default String literal(Column column, String text) {
    return switch (column.kind()) {
      case SMALLINT, INTEGER, BIGINT, DECIMAL, NUMERIC -> new BigDecimal(text).toPlainString();
      case BINARY -> "X'" + text.substring("\\x".length()) + "'";
      case DATE -> "DATE " + Identifiers.literal(text);
      case TIME -> "TIME " + Identifiers.literal(text);
      case TIMESTAMP -> "TIMESTAMP " + Identifiers.literal(text.replace('T', ' '));
      case TIMESTAMPTZ ->
          "TIMESTAMP "
              + Identifiers.literal(text.replace('T', ' ').replace("+00:00", "") + "+00:00");
      default -> Identifiers.literal(text);
    };
  }

  /**
   * A key's value as the edge of a split. Unlike a cursor's value it may be any text. The result is
   * only ever used in a query for {@link #stream}.
   */
  default String edge(Column column, String text) {
    return literal(column, text);
  }

  /** A condition that holds for exactly the rows that are read as values of an interval. */
  default String within(Column column, Interval interval) {
    return interval.toSql(quote(column.name()), value -> literal(column, value.toString()));
  }

  /** A condition that holds for exactly the rows that are read as NULL. */
  default String isNull(Column column) {
    return quote(column.name()) + " IS NULL";
  }

  /** About how many rows a query has, given all of it after its select list. */
  default long estimate(JdbcSession session, String from) {
    return session.number("SELECT count(*)" + from);
  }

  /** Runs a query so that its rows come as they are needed. */
  default ResultSet stream(Connection connection, String query) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setFetchSize(FETCH_ROWS);
    return statement.executeQuery(query);
  }
}
