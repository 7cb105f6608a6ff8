package dev.tidemark.spi.cursor;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * How a cursor's values are compared, shown and stored. All of time is counted in microseconds
 * since 1970.
 */
public enum CursorType {
  INTEGER,
  DECIMAL,
  /** Counted in days since 1970. */
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  /** Text that holds a date and time, compared as the instant that it names. */
  TEXT,
  /**
   * SQL Server's {@code datetime2(7)}, which is carried as text because it has a digit more than a
   * timestamp.
   */
  DATETIME2,
  /** The same for {@code datetimeoffset(7)}, compared as instants. */
  DATETIMEOFFSET,
  /** SQL Server's counter: eight bytes, compared as an unsigned number and shown in hex. */
  ROWVERSION,
  /** A position in PostgreSQL's log. */
  LSN,
  /** A position in MySQL's binlog: the number of a file, and an offset. */
  BINLOG,
  /** A position in SQL Server's change tables, which is ten bytes. */
  CDC_LSN;

  private static final Map<String, CursorType> OF_SQL_SERVER =
      Map.of(
          "datetime2(7)", DATETIME2, "datetimeoffset(7)", DATETIMEOFFSET, "rowversion", ROWVERSION);

  private static final BigDecimal MICROS_PER_DAY = BigDecimal.valueOf(DateTimes.MICROS_PER_DAY);

  /** The cursor type of a column, if it can be a cursor. */
  public static Optional<CursorType> of(Column column) {
    return column.sqlIn("sqlserver").map(OF_SQL_SERVER::get).or(() -> of(column.type()));
  }

  /**
   * Whether the source sorts a column as Tidemark sorts it after converting it to the declared
   * type.
   */
  public static boolean ordersTheSame(Column own, Column declared) {
    CursorType type = of(own).orElse(TEXT);
    return own.equals(declared)
        ? type != TEXT
        : (type == DATETIME2 && declared.kind() == TypeKind.TIMESTAMP)
            || (type == DATETIMEOFFSET && declared.kind() == TypeKind.TIMESTAMPTZ);
  }

  /** The cursor type for a plain data type, if that type can be a cursor. */
  public static Optional<CursorType> of(DataType type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER, BIGINT -> Optional.of(INTEGER);
      case DECIMAL, NUMERIC -> Optional.of(DECIMAL);
      case DATE -> Optional.of(DATE);
      case TIMESTAMP -> Optional.of(TIMESTAMP);
      case TIMESTAMPTZ -> Optional.of(TIMESTAMPTZ);
      case TEXT -> Optional.of(TEXT);
      default -> Optional.empty();
    };
  }

  public static CursorType fromLabel(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT));
  }

  public boolean isNumber() {
    return this == INTEGER || this == DECIMAL || this == ROWVERSION || isLogPosition();
  }

  public boolean isLogPosition() {
    return this == LSN || this == BINLOG || this == CDC_LSN;
  }

  /** Whether its rows hold their values as text, which does not sort as the values do. */
  public boolean isText() {
    return this == TEXT || hasSevenDigits();
  }

  /** Whether its values are instants, wherever they were written. */
  public boolean isZoned() {
    return this == TIMESTAMPTZ || this == DATETIMEOFFSET;
  }

  boolean hasSevenDigits() {
    return this == DATETIME2 || this == DATETIMEOFFSET;
  }

  /** The name in state and in {@code state show}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Reads a number, or a date or time in any ISO form. With no offset it is taken as UTC. A value
   * that lies between two that the type can hold is rounded down.
   *
   * @throws ValueException if the text is neither
   */
  public CursorValue parse(String text) {
    if (isLogPosition()) {
      return LogPositions.parse(this, text);
    }
    if (this == ROWVERSION && text.matches("0[xX]\\p{XDigit}{1,16}")) {
      return new CursorValue(this, new BigDecimal(new BigInteger(text.substring(2), 16)));
    }
    if (isNumber()) {
      if (!ValueParser.isNumber(text)) {
        throw new ValueException(Problem.quote(text) + ", which is not a finite number");
      }
      BigDecimal number = new BigDecimal(text);
      return new CursorValue(
          this, this == DECIMAL ? number : number.setScale(0, RoundingMode.FLOOR));
    }
    if (text.equals("infinity") || text.equals("-infinity")) {
      long infinite = this == DATE ? DateTimes.INFINITE_DAYS : DateTimes.INFINITE_MICROS;
      return new CursorValue(this, BigDecimal.valueOf(text.startsWith("-") ? -infinite : infinite));
    }
    return at(
        DateTimes.parse(text)
            .orElseThrow(
                () ->
                    new ValueException(Problem.quote(text) + ", which is not an ISO date or time")),
        ZoneOffset.UTC);
  }

  /** The value of a moment, which is in {@code zone} unless it has an offset. */
  public CursorValue at(DateTimes.Parsed moment, ZoneId zone) {
    if (this == DATE) {
      return new CursorValue(this, BigDecimal.valueOf(moment.local().toLocalDate().toEpochDay()));
    }
    Instant instant = moment.local().atZone(requireNonNullElse(moment.offset(), zone)).toInstant();
    BigDecimal micros =
        BigDecimal.valueOf(instant.getEpochSecond())
            .movePointRight(6)
            .add(BigDecimal.valueOf(instant.getNano(), 3));
    return new CursorValue(
        this,
        this == TEXT ? micros : micros.setScale(hasSevenDigits() ? 1 : 0, RoundingMode.FLOOR));
  }

  /** A duration in this type's units, if it is a whole number of them. */
  public Optional<BigDecimal> distance(Duration duration) {
    BigDecimal micros = BigDecimal.valueOf(duration.toMillis()).movePointRight(3);
    if (this != DATE) {
      return isNumber() ? Optional.empty() : Optional.of(micros);
    }
    BigDecimal[] days = micros.divideAndRemainder(MICROS_PER_DAY);
    return days[1].signum() == 0 ? Optional.of(days[0]) : Optional.empty();
  }
}
