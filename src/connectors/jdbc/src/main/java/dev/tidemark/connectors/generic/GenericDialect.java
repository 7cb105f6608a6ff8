package dev.tidemark.connectors.generic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Selects rows in standard SQL, and reads them with the standard JDBC getters.
 *
 * @param quoteMark the character that the database puts around an identifier
 */
record GenericDialect(String quoteMark) implements ReadDialect {
  /** Matches a parameter whose value is in a comment, in hex. This keeps a split a plain string. */
  private static final Pattern PARAMETER = Pattern.compile("/\\*tidemark:(\\p{XDigit}*)\\*/\\?");

  @Override
  public String quote(String name) {
    return quoteMark + name.replace(quoteMark, quoteMark + quoteMark) + quoteMark;
  }

  @Override
  public Field field(Column column, DataType wanted) {
    // The driver's text keeps nanoseconds, but Tidemark's time types have only microseconds.
    boolean asText =
        wanted.kind() == TypeKind.TEXT
            && (column.kind().isTimestamp() || column.kind() == TypeKind.TIME);
    return new Field(
        quote(column.name()),
        asText ? wanted : column.type(),
        (row, index, into) -> {
          read(row, index, into);
          return true;
        });
  }

  private static void read(ResultSet row, int column, Vector into) throws SQLException {
    Object value =
        switch (into.type().kind()) {
          case BOOLEAN -> row.getBoolean(column) ? 1L : 0L;
          case SMALLINT, INTEGER, BIGINT -> row.getLong(column);
          case FLOAT -> (double) row.getFloat(column);
          case DOUBLE -> row.getDouble(column);
          case DECIMAL -> row.getBigDecimal(column);
          case BINARY -> row.getBytes(column);
          case DATE -> row.getObject(column, LocalDate.class);
          case TIME -> row.getObject(column, LocalTime.class);
          case TIMESTAMP -> row.getObject(column, LocalDateTime.class);
          case TIMESTAMPTZ -> row.getObject(column, OffsetDateTime.class);
          case LIST -> row.getArray(column);
          default -> row.getString(column);
        };
    if (value == null || row.wasNull()) {
      into.addNull();
    } else if (value instanceof Long number) {
      into.addLong(number);
    } else if (value instanceof Double number) {
      into.addDouble(number);
    } else if (value instanceof BigDecimal number) {
      into.addDecimal(number);
    } else if (value instanceof byte[] bytes) {
      into.addBytes(bytes);
    } else if (value instanceof java.sql.Array array) {
      try (ResultSet items = array.getResultSet()) {
        while (items.next()) {
          read(items, 2, into.items());
        }
      }
      into.endList();
    } else {
      ValueParser.add(into, value.toString());
    }
  }

  /** Some databases ignore the offset in a TIMESTAMP literal, so the value is cast instead. */
  @Override
  public String literal(Column column, String text) {
    String standard = ReadDialect.super.literal(column, text);
    NativeType own = column.nativeType();
    return column.kind() == TypeKind.TIMESTAMPTZ && own != null
        ? Strings.format(
            "CAST(%s AS %s)",
            standard.substring(standard.indexOf('\'')), GenericTypes.withoutParameters(own.sql()))
        : standard;
  }

  /** Databases escape text in different ways, so text is sent as a parameter. */
  @Override
  public String edge(Column column, String text) {
    return column.kind() == TypeKind.TEXT
        ? "/*tidemark:" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "*/?"
        : literal(column, text);
  }

  /** Some drivers fetch a whole result unless it is read in a transaction. */
  @Override
  public ResultSet stream(Connection connection, String query) throws SQLException {
    connection.setAutoCommit(false);
    List<String> values =
        PARAMETER
            .matcher(query)
            .results()
            .map(found -> new String(HexFormat.of().parseHex(found.group(1)), UTF_8))
            .toList();
    if (values.isEmpty()) {
      return ReadDialect.super.stream(connection, query);
    }
    // PostgreSQL cannot compare an enum or inet with a varchar, but can with an untyped value.
    boolean isUntyped = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
    PreparedStatement statement =
        connection.prepareStatement(PARAMETER.matcher(query).replaceAll("?"));
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i), isUntyped ? Types.OTHER : Types.VARCHAR);
    }
    statement.setFetchSize(FETCH_ROWS);
    return statement.executeQuery();
  }
}
