package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.Problem;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads each SQL Server type from the driver, without using the JVM's time zone. */
final class SqlServerValueReaders {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSSS", Locale.ROOT);
  private static final DateTimeFormatter MOMENT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSS", Locale.ROOT);

  private static final int REPLACEMENT = 0xFFFD;

  private interface Getter<T> {
    @Nullable T get(ResultSet row, int column) throws SQLException;
  }

  private SqlServerValueReaders() {}

  /** Reads values into a vector of the type that {@link SqlServerType#column} gives. */
  static ReadDialect.Reader of(SqlServerType type) {
    boolean asText = type.scale() == 7;
    return switch (type.dataType().kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> reader(ResultSet::getLong, Vector::addLong);
      case FLOAT -> reader(ResultSet::getFloat, (into, value) -> into.addDouble(value));
      case DOUBLE -> reader(ResultSet::getDouble, Vector::addDouble);
      case DECIMAL -> reader(ResultSet::getBigDecimal, Vector::addDecimal);
      case BINARY -> reader(ResultSet::getBytes, Vector::addBytes);
      case UUID -> reader(ResultSet::getString, ValueParser::add);
      case DATE -> local((into, value) -> into.addLong(value.toLocalDate().toEpochDay()));
      case TIME ->
          local(
              asText
                  ? (into, value) -> into.addString(TIME.format(value))
                  : (into, value) -> into.addLong(value.toLocalTime().toNanoOfDay() / 1000));
      case TIMESTAMP ->
          local(
              asText
                  ? (into, value) -> into.addString(MOMENT.format(value))
                  : (into, value) ->
                      into.addLong(new DateTimes.Parsed(value, true, null).micros()));
      case TIMESTAMPTZ ->
          reader(
              ResultSet::getString,
              (into, value) -> ValueParser.add(into, value.replaceFirst(" (?=[+-])", "")));
      default ->
          reader(
              type.is("nchar", "nvarchar") ? SqlServerValueReaders::unicode : ResultSet::getString,
              Vector::addString);
    };
  }

  private static ReadDialect.Reader local(BiConsumer<Vector, LocalDateTime> add) {
    return reader((row, column) -> row.getObject(column, LocalDateTime.class), add);
  }

  private static <T> ReadDialect.Reader reader(Getter<T> getter, BiConsumer<Vector, T> add) {
    return (row, column, into) -> {
      T value = getter.get(row, column);
      if (value == null || row.wasNull()) {
        into.addNull();
      } else {
        add.accept(into, value);
      }
      return true;
    };
  }

  /** The server can store half of a surrogate pair, which the driver replaces with U+FFFD. */
  private static @Nullable String unicode(ResultSet row, int column) throws SQLException {
    String text = row.getString(column);
    if (text != null
        && text.indexOf(REPLACEMENT) >= 0
        && !Arrays.equals(row.getBytes(column), text.getBytes(StandardCharsets.UTF_16LE))) {
      throw new ValueException("half of a character in " + Problem.quote(text));
    }
    return text;
  }
}
