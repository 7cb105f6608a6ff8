package dev.tidemark.spi.cursor;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.TypeKind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The column that tells new rows from old.
 *
 * @param format the {@code java.time} pattern of a text cursor; null for ISO
 * @param zone of values that have none; null if the project does not say
 */
public record Cursor(String column, CursorType type, @Nullable String format, @Nullable ZoneId zone)
    implements Serializable {
  public static Cursor of(String column, CursorType type) {
    return new Cursor(column, type, null, null);
  }

  /** Reads the values of this cursor's column. */
  public interface Reader {
    /** The value of a row that is not NULL. */
    CursorValue read(Vector vector, int row);
  }

  public Reader reader() {
    Optional<DateTimeFormatter> pattern = Optional.ofNullable(format).flatMap(DateTimes::format);
    return (vector, row) -> {
      if (type == CursorType.TEXT) {
        String text = vector.getString(row);
        Optional<DateTimes.Parsed> moment =
            pattern.isPresent()
                ? DateTimes.parse(text.strip(), pattern.get())
                : DateTimes.parse(text.strip());
        return type.at(
            moment.orElseThrow(() -> unreadable(text)), requireNonNullElse(zone, ZoneOffset.UTC));
      }
      if (type == CursorType.ROWVERSION) {
        return new CursorValue(type, new BigDecimal(new BigInteger(1, vector.getBytes(row))));
      }
      return vector.type().kind() == TypeKind.NUMERIC || vector.type().kind() == TypeKind.TEXT
          ? parse(vector.getString(row))
          : new CursorValue(type, vector.getDecimal(row));
    };
  }

  /** Whether a text cursor's value says which zone it is in. */
  public boolean hasOffset(String text) {
    Optional<DateTimes.Parsed> moment =
        format == null
            ? DateTimes.parse(text.strip())
            : DateTimes.parse(text.strip(), DateTimes.format(format).orElseThrow());
    return moment.filter(found -> found.offset() != null).isPresent();
  }

  /** Reads a value as the source spells it in ISO or decimal digits. */
  public CursorValue parse(String text) {
    try {
      if (!type.isNumber()
          && !type.hasSevenDigits()
          && !DateTimes.parse(text).map(DateTimes.Parsed::fitsMicros).orElse(true)) {
        throw new ValueException(Problem.quote(text) + ", which is finer than a microsecond");
      }
      return type.parse(text);
    } catch (ValueException e) {
      throw new TidemarkException(
          ErrorCode.BAD_CURSOR,
          "the cursor " + Problem.quote(column) + " holds " + e.getMessage(),
          "correct that row at the source, or leave it out with 'query'");
    }
  }

  private TidemarkException unreadable(String text) {
    String expected =
        format == null ? "an ISO date and time" : "a date and time in the form " + format;
    return new TidemarkException(
        ErrorCode.BAD_CURSOR,
        "the cursor "
            + Problem.quote(column)
            + " holds "
            + Problem.quote(text)
            + ", which is not "
            + expected,
        "correct that row at the source, set 'cursor_format' under 'sync', or CAST the column in"
            + " 'query'");
  }
}
