package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;

/**
 * Writes the SQL that reads rows from MySQL. It means the same under every {@code sql_mode}.
 *
 * @param types the server's type of each column, by name
 */
record MySqlDialect(Map<String, String> types) implements ReadDialect {
  private static final String FIRST_DAY = "0000-01-01";
  private static final String LAST_TIMESTAMP = "9999-12-31T23:59:59.999999";

  /** The driver reads rows from the socket as it needs them, so a small number costs nothing. */
  private static final int FETCH_ROWS = 1;

  private static final int MIN_ROWS_TO_COUNT = 100_000;

  static String backticks(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static String backticks(String schema, String table) {
    return backticks(schema) + "." + backticks(table);
  }

  /** A string literal in hex, which needs no escaping in any {@code sql_mode}. */
  static String hexLiteral(String value) {
    return "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
  }

  @Override
  public String quote(String name) {
    return backticks(name);
  }

  @Override
  public String nth(String ordered, long skip) {
    return ordered + " LIMIT 1 OFFSET " + skip;
  }

  private String typeOf(Column column) {
    return requireNonNull(types.get(column.name()));
  }

  private boolean hasDate(Column column) {
    return MySqlTypes.base(typeOf(column)).matches("date|datetime|timestamp");
  }

  /** Times are selected as text, because the driver would convert them with the JVM's zone. */
  @Override
  public Field field(Column column, DataType wanted) {
    String name = quote(column.name());
    String asText = "CAST(" + name + " AS CHAR)";
    DataType stored = MySqlTypes.stored(typeOf(column));
    boolean isTime = hasDate(column) || stored.kind() == TypeKind.TIME;
    if (isTime && wanted.kind() == TypeKind.TEXT) {
      String sql =
          column.kind() == TypeKind.TIMESTAMPTZ ? "CONCAT(" + name + ", '+00:00')" : asText;
      return new Field(sql, wanted, MySqlValueReaders::readBytes);
    }
    if (hasDate(column)) {
      return new Field(asText, column.type(), MySqlValueReaders::readDateTime);
    }
    String number = typeOf(column).startsWith("bit") ? "CAST(" + name + " AS UNSIGNED)" : name;
    return switch (stored.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT ->
          new Field(number, stored, MySqlValueReaders::readLong);
      // The server prints six digits of a float, and every digit of a double.
      case FLOAT, DOUBLE -> new Field(name + " * 1e0", stored, MySqlValueReaders::readDouble);
      case DECIMAL, NUMERIC, UUID ->
          new Field(
              number,
              stored,
              stored.fitsLong() ? MySqlValueReaders::readDecimal : MySqlValueReaders::readParsed);
      case TIME ->
          new Field(
              "REPLACE(TIME_FORMAT(" + name + ", '%H:%i:%s.%f'), '.000000', '')",
              stored,
              MySqlValueReaders::readParsed);
      // MySQL's driver gives a json column only as a string.
      case JSON -> new Field(name, stored, MySqlValueReaders::readParsed);
      case BINARY -> new Field(name, stored, MySqlValueReaders::readBytes);
      default ->
          new Field(
              MySqlTypes.isText(typeOf(column)) ? name : asText,
              stored,
              MySqlValueReaders::readBytes);
    };
  }

  @Override
  public String literal(Column column, String value) {
    if (hasDate(column)) {
      return "'" + value.replace('T', ' ').replace("+00:00", "") + "'";
    }
    return switch (MySqlTypes.stored(typeOf(column)).kind()) {
      case TEXT, UUID, TIME -> hexLiteral(value);
      default -> ReadDialect.super.literal(column, value);
    };
  }

  /** The server reads a date out of range as NULL. The lower limit also excludes 0000-00-00. */
  @Override
  public String within(Column column, Interval interval) {
    Interval possible = interval;
    if (hasDate(column)) {
      CursorType type = CursorType.of(column.type()).orElseThrow();
      possible = interval.and(Interval.between(type.parse(FIRST_DAY), type.parse(LAST_TIMESTAMP)));
    }
    return possible.isEmpty() ? "1 = 0" : ReadDialect.super.within(column, possible);
  }

  @Override
  public String isNull(Column column) {
    String name = quote(column.name());
    return "("
        + name
        + " IS NULL"
        + (hasDate(column) ? " OR " + name + " < '" + FIRST_DAY + "')" : ")");
  }

  @Override
  public long estimate(JdbcSession session, String from) {
    try (Statement statement = session.connection().createStatement();
        ResultSet plan =
            statement.executeQuery("EXPLAIN /*!80000 FORMAT=TRADITIONAL */ SELECT 1" + from)) {
      long rows = plan.next() ? plan.getLong("rows") : 0;
      // InnoDB never estimates a range at more than half of its table. That would leave most of the
      // work to the last split, so large ranges are counted.
      return rows < MIN_ROWS_TO_COUNT ? rows : ReadDialect.super.estimate(session, from);
    } catch (SQLException e) {
      // Explaining a view needs SHOW VIEW, which reading it does not.
      if (e.getErrorCode() == 1345) {
        return ReadDialect.super.estimate(session, from);
      }
      throw session.explain(e);
    }
  }

  @Override
  public ResultSet stream(Connection connection, String query) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setFetchSize(FETCH_ROWS);
    return statement.executeQuery(query);
  }
}
