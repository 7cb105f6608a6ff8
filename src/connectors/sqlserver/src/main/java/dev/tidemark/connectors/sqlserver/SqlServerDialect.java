package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Selects rows in T-SQL. Times are written in ISO forms, which no language setting affects.
 *
 * @param types the type of each column, by name
 */
record SqlServerDialect(Map<String, SqlServerType> types) implements ReadDialect {
  private static final LocalDateTime FIRST_DATETIME = LocalDate.of(1753, 1, 1).atStartOfDay();

  SqlServerType typeOf(Column column) {
    return requireNonNull(types.get(column.name()));
  }

  @Override
  public Field field(Column column, DataType wanted) {
    SqlServerType type = typeOf(column);
    if (type.is("sql_variant")) {
      throw new TidemarkException(
          ErrorCode.VALUE_DOES_NOT_FIT,
          "column "
              + Problem.quote(column.name())
              + " is a sql_variant, whose values have no one type",
          "CAST it in the read's 'query', or leave it out");
    }
    // The server does these conversions, because the driver lacks some code pages and converts a
    // datetimeoffset by the Julian calendar.
    SqlServerType selected =
        switch (type.name()) {
          case "char", "varchar", "xml", "json", "vector" -> type.wide();
          case "datetimeoffset", "hierarchyid" -> SqlServerType.parse("nvarchar(4000)");
          case "geography", "geometry" -> SqlServerType.LONG_BINARY;
          default -> type;
        };
    String name = quote(column.name());
    return new Field(
        selected.equals(type) ? name : selected.cast("CAST", name),
        column.type(),
        SqlServerValueReaders.of(type));
  }

  @Override
  public String literal(Column column, String text) {
    SqlServerType type = typeOf(column);
    return switch (type.dataType().kind()) {
      case BINARY -> "0x" + text.substring(2);
      case SMALLINT, INTEGER, BIGINT, DECIMAL -> ReadDialect.super.literal(column, text);
      case TIMESTAMP ->
          type.is("datetime") ? datetime(text) : "CAST(" + iso(text) + " AS datetime2(7))";
      case TIMESTAMPTZ -> "CAST(" + iso(text) + " AS datetimeoffset(7))";
      default -> type.cast("CAST", TSql.text(text));
    };
  }

  private static String iso(String text) {
    return Identifiers.literal(text.replace(' ', 'T'));
  }

  /**
   * A datetime lies on a grid of 1/300 s, and its milliseconds are read as ending in 0, 3 or 7.
   * Such a value is cast back onto the grid. That cast would round any other value, so other values
   * are moved to a point clearly between their two grid neighbours.
   */
  private static String datetime(String text) {
    LocalDateTime moment = DateTimes.parse(text).orElseThrow().local();
    int micros = moment.get(ChronoField.MICRO_OF_SECOND) % 10_000;
    int past = micros - (micros < 3000 ? 0 : micros < 7000 ? 3000 : 7000);
    boolean onGrid = past == 0 && !moment.isBefore(FIRST_DATETIME);
    LocalDateTime written = onGrid ? moment : moment.plusNanos((1500L - past) * 1000);
    return "CAST("
        + iso(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(written))
        + (onGrid ? " AS datetime)" : " AS datetime2(7))");
  }

  /** The server would reject a bound outside the range of the type. */
  @Override
  public String within(Column column, Interval interval) {
    Interval possible =
        Stream.of(interval.lower(), interval.upper())
            .filter(Objects::nonNull)
            .findFirst()
            .map(bound -> clamp(interval, extent(bound.value().type())))
            .orElse(interval);
    return possible.isEmpty() ? "1 = 0" : ReadDialect.super.within(column, possible);
  }

  /** An open end stays open. */
  private static Interval clamp(Interval interval, Interval extent) {
    Interval both = interval.and(extent);
    return both.isEmpty()
        ? both
        : new Interval(
            interval.lower() == null ? null : both.lower(),
            interval.upper() == null ? null : both.upper());
  }

  /** The values that SQL Server can write in a type. */
  static Interval extent(CursorType type) {
    if (type == CursorType.ROWVERSION) {
      return Interval.between(type.parse("0"), type.parse("0xFFFFFFFFFFFFFFFF"));
    }
    return type.isNumber()
        ? Interval.ALL
        : Interval.between(type.parse("0001-01-01"), type.parse("9999-12-31T23:59:59.9999999"));
  }

  @Override
  public long estimate(JdbcSession session, String from) {
    return session.number("SELECT COUNT_BIG(*)" + from);
  }

  /** The driver reads from the socket as it needs rows, with no cursor on the server. */
  @Override
  public ResultSet stream(Connection connection, String query) throws SQLException {
    return connection.createStatement().executeQuery(query);
  }
}
