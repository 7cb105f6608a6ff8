package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes the SQL that reads rows from MySQL. It means the same under every {@code sql_mode}.
 *
 * @param types the server's type of each column, by name
 */
record MySqlDialect(Map<String, String> types) implements ReadDialect {
  private static final String ZERO_DATE = "0000-00-00";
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
      return new Field(sql, wanted, MySqlDialect::readBytes);
    }
    if (hasDate(column)) {
      return new Field(
          asText, column.type(), (row, i, into) -> addDateTime(row.getString(i), into));
    }
    String number = typeOf(column).startsWith("bit") ? "CAST(" + name + " AS UNSIGNED)" : name;
    return switch (stored.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> new Field(number, stored, MySqlDialect::readLong);
      // The server prints six digits of a float, and every digit of a double.
      case FLOAT, DOUBLE -> new Field(name + " * 1e0", stored, MySqlDialect::readDouble);
      case DECIMAL, NUMERIC, UUID -> new Field(number, stored, MySqlDialect::readParsed);
      case TIME ->
          new Field(
              "REPLACE(TIME_FORMAT(" + name + ", '%H:%i:%s.%f'), '.000000', '')",
              stored,
              MySqlDialect::readParsed);
      // MySQL's driver gives a json column only as a string.
      case JSON -> new Field(name, stored, MySqlDialect::readParsed);
      case BINARY -> new Field(name, stored, MySqlDialect::readBytes);
      default ->
          new Field(
              MySqlTypes.isText(typeOf(column)) ? name : asText, stored, MySqlDialect::readBytes);
    };
  }

  private static boolean readLong(ResultSet row, int column, Vector into) throws SQLException {
    long value = row.getLong(column);
    if (row.wasNull()) {
      into.addNull();
    } else {
      into.addLong(value);
    }
    return true;
  }

  private static boolean readDouble(ResultSet row, int column, Vector into) throws SQLException {
    double value = row.getDouble(column);
    if (row.wasNull()) {
      into.addNull();
    } else {
      into.addDouble(value);
    }
    return true;
  }

  private static boolean readBytes(ResultSet row, int column, Vector into) throws SQLException {
    byte[] value = row.getBytes(column);
    if (value == null) {
      into.addNull();
    } else {
      into.addBytes(value);
    }
    return true;
  }

  private static boolean readParsed(ResultSet row, int column, Vector into) throws SQLException {
    String value = row.getString(column);
    if (value == null) {
      into.addNull();
    } else {
      ValueParser.add(into, value);
    }
    return true;
  }

  /** Parses {@code yyyy-MM-dd[ HH:mm:ss[.ffffff]]}, and returns false for a zero date. */
  static boolean addDateTime(@Nullable String text, Vector into) {
    if (text == null
        || (text.startsWith(ZERO_DATE) && text.chars().noneMatch(c -> c > '0' && c <= '9'))) {
      into.addNull();
      return text == null;
    }
    try {
      long days =
          LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10)).toEpochDay();
      long seconds =
          (digits(text, 11, 13) * 60L + digits(text, 14, 16)) * 60 + digits(text, 17, 19);
      into.addLong(
          into.type().kind() == TypeKind.DATE
              ? days
              : days * DateTimes.MICROS_PER_DAY + seconds * 1_000_000 + digits(text, 20, 26));
      return true;
    } catch (DateTimeException noSuchDay) {
      throw ValueException.notA(text, into.type());
    }
  }

  /** Digits past the end count as zeros. */
  private static int digits(String text, int start, int end) {
    int value = 0;
    for (int i = start; i < end; i++) {
      value = value * 10 + (i < text.length() ? text.charAt(i) - '0' : 0);
    }
    return value;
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
