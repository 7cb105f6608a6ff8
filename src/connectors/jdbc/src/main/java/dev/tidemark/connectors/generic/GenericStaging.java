package dev.tidemark.connectors.generic;

import dev.tidemark.connectors.jdbc.BatchInsert;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingTable;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;

/** Stages rows with JDBC batches. */
final class GenericStaging extends StagingTable {
  private static final int LAST_YEAR = 9999;

  private final GenericTargetTable table;
  private Schema key = Schema.of();

  GenericStaging(JdbcSession session, GenericTargetTable table, String project) {
    super(session, table, project);
    this.table = table;
  }

  @Override
  protected List<String> tables() {
    return table.siblings("tidemark_stage_%");
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    key = load.primaryKey();
    return super.writer(load, split);
  }

  @Override
  protected Bulk bulk(String quotedName, Schema columns) {
    // Some databases need a FROM clause in every query.
    boolean emptyIsNull =
        session.number(
                "SELECT CASE WHEN '' IS NULL THEN 1 ELSE 0 END FROM (SELECT count(*) AS n FROM "
                    + quotedName
                    + " WHERE 1 = 0) probe")
            == 1;
    List<BatchInsert.Binder> binders =
        columns.columns().stream()
            .map(column -> binder(table.typeOf(column, key), emptyIsNull))
            .toList();
    return new BatchInsert(session, quotedName, binders);
  }

  private BatchInsert.Binder binder(String type, boolean emptyIsNull) {
    int code = table.types().code(type);
    TypeKind kind = table.parse(type).map(DataType::kind).orElse(TypeKind.TEXT);
    long length = GenericTypes.length(type);
    return (statement, parameter, vector, row) -> {
      Object value = vector.isNull(row) ? null : value(kind, vector, row);
      long size =
          value instanceof String text
              ? text.codePointCount(0, text.length())
              : value instanceof byte[] bytes ? bytes.length : -1;
      if (size > length) {
        throw new ValueException("a value of length " + size + ", which does not fit " + type);
      }
      if (size == 0 && emptyIsNull) {
        throw new ValueException("an empty value, which this database would store as NULL");
      }
      if (value == null) {
        statement.setNull(parameter, code);
      } else {
        statement.setObject(parameter, value);
      }
    };
  }

  /** Converts a value to the Java type that JDBC expects for a column of this kind. */
  private static Object value(TypeKind kind, Vector vector, int row) {
    return switch (kind) {
      case BOOLEAN -> vector.getLong(row) != 0;
      case SMALLINT, INTEGER, BIGINT -> vector.getLong(row);
      case FLOAT -> (float) vector.getDouble(row);
      case DOUBLE -> vector.getDouble(row);
      case DECIMAL, NUMERIC -> number(ValueFormatter.of(vector, row));
      case BINARY -> vector.getBytes(row);
      case UUID -> java.util.UUID.fromString(ValueFormatter.of(vector, row));
      case TIME -> {
        if (vector.getLong(row) == DateTimes.MICROS_PER_DAY) {
          throw ValueException.notA("24:00:00", "a standard time");
        }
        yield LocalTime.ofNanoOfDay(vector.getLong(row) * 1000);
      }
      case DATE -> dateTime(vector, row).toLocalDate();
      case TIMESTAMP -> dateTime(vector, row);
      case TIMESTAMPTZ -> dateTime(vector, row).atOffset(ZoneOffset.UTC);
      default -> ValueFormatter.of(vector, row);
    };
  }

  private static Object number(String text) {
    return ValueParser.isNumber(text) ? new BigDecimal(text) : (Object) Double.valueOf(text);
  }

  private static LocalDateTime dateTime(Vector vector, int row) {
    ChronoUnit unit = vector.type().kind() == TypeKind.DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS;
    LocalDateTime dateTime = LocalDate.EPOCH.atStartOfDay().plus(vector.getLong(row), unit);
    if (dateTime.getYear() < 1 || dateTime.getYear() > LAST_YEAR) {
      throw ValueException.notA(
          ValueFormatter.of(vector, row), "the years 1 to 9999 of standard SQL");
    }
    return dateTime;
  }
}
