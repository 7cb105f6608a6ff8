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

/** Says how to select and read rows in one kind of database. The defaults are standard SQL. */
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
     * @return false if the value is an invalid date, and was added as NULL
     */
    boolean read(ResultSet row, int column, Vector into) throws SQLException;
  }

  /**
   * How to select and read one column.
   *
   * @param type the type that the reader adds. It is converted later if another type is wanted.
   */
  record Field(String expression, DataType type, Reader reader) {}

  /** {@code column} is the source's column. {@code wanted} is that column's type, or text. */
  Field field(Column column, DataType wanted);

  default String quote(String name) {
    return Identifiers.quote(name);
  }

  /** Limits a query that ends with ORDER BY to the one row after {@code skip} rows. */
  default String nth(String ordered, long skip) {
    return ordered + " OFFSET " + skip + " ROWS FETCH NEXT 1 ROWS ONLY";
  }

  /**
   * Returns a literal to compare with a column. {@code text} is a formatted value or a cursor
   * value.
   */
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
   * Returns a key value as a split boundary. Unlike a cursor value, it may be any text. The result
   * is used only in queries that go to {@link #stream}.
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

  /** Estimates the number of rows of a query, given its FROM and WHERE clauses. */
  default long estimate(JdbcSession session, String from) {
    return session.number("SELECT count(*)" + from);
  }

  /** Runs a query whose rows are fetched as they are read, and not all at once. */
  default ResultSet stream(Connection connection, String query) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setFetchSize(FETCH_ROWS);
    return statement.executeQuery(query);
  }
}
