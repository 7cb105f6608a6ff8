package dev.tidemark.connectors.text;

import static dev.tidemark.connectors.text.NumberParser.DOUBLE_DIGITS;
import static dev.tidemark.connectors.text.NumberParser.LONG_DIGITS;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the fields of one column to typed values. Common formats are parsed directly from the
 * bytes, and all others by {@link ValueParser}.
 */
final class ColumnParser {

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

  final String name;
  final Vector vector;
  private final DataType type;
  private final TypeKind kind;
  private final NumberParser number;
  private final TimestampParser timestamp;
  private final IsoTimestampParser iso = new IsoTimestampParser();
  private final boolean comma;
  private final boolean monthFirst;
  private final @Nullable ColumnDeclaration declaration;
  private final ByteBuffer wide = ByteBuffer.allocate(2 * Long.BYTES);

  ColumnParser(String name, Vector vector, ColumnFormats formats) {
    this.name = name;
    this.vector = vector;
    number = formats.numberParser;
    timestamp = formats.dateParser;
    type = vector.type();
    kind = type.kind();
    comma = formats.commas.contains(name);
    monthFirst = formats.monthFirst.contains(name);
    declaration = formats.declared.get(name);
  }

  /**
   * Adds a field's value.
   *
   * @throws BadRowException if the type does not hold it exactly
   */
  void add(RawRecord row, int field) {
    Form form = row.form(field);
    try {
      if (form == Form.NULL) {
        vector.addNull();
      } else if (kind == TypeKind.JSON && form == Form.STRING) {
        vector.addString(ValueFormatter.jsonString(row.text(field)));
      } else if (kind == TypeKind.TEXT || (kind == TypeKind.JSON && form != Form.BARE)) {
        vector.addBytes(row.data(), row.start(field), row.end(field) - row.start(field));
      } else if (!addCommonFormat(row, field)) {
        String text = row.text(field);
        // Spreadsheets write 9:05 for 09:05.
        ValueParser.add(
            vector, kind == TypeKind.TIME && text.indexOf(':') == 1 ? "0" + text : text);
      }
    } catch (ValueException e) {
      ValueException shown =
          ColumnProfile.isNumber(type) ? ValueException.notA(row.text(field), type) : e;
      throw BadRowException.of(row.line(), name, shown.in(name, fix()).problem());
    }
  }

  /**
   * Adds one column of a block.
   *
   * @throws BadRowException for a bad value, which need not be in the block's first bad row
   */
  void addAll(CsvBlock block, int column) {
    byte[] data = block.data;
    int[] starts = block.starts;
    int[] lengths = block.lengths;
    boolean isText = kind == TypeKind.TEXT;
    boolean isNumber = ColumnProfile.isNumber(type) && !comma;
    boolean isDateTime = ColumnProfile.isDateTime(type) && !timestamp.hasPatterns();
    for (int field = column, end = block.rows * block.columns;
        field < end;
        field += block.columns) {
      int from = starts[field];
      int length = lengths[field];
      if (length == CsvBlock.NULL) {
        vector.addNull();
      } else if (isText) {
        vector.addBytes(data, from, length);
      } else if (!(isNumber
          ? number.scanPlain(data, from, from + length)
              && addShort(number.unscaled(), number.scale())
          : isDateTime && iso.scan(data, from, from + length) && addIso())) {
        add(block.asRecord(field), 0);
      }
    }
  }

  private boolean addIso() {
    return kind == TypeKind.DATE
        ? addIf(!iso.isTimed(), iso.days())
        : addIf(iso.isZoned() == (kind == TypeKind.TIMESTAMPTZ), iso.micros());
  }

  private String fix() {
    String fix = "correct the value, or give the column another type under 'columns'";
    if (ColumnProfile.isNumber(type)) {
      return fix + ", or set 'null_string' or 'decimal_separator'";
    }
    return fix
        + (kind == TypeKind.DATE
            ? ", or set 'date_format'"
            : kind.isTimestamp() ? ", or set 'timestamp_format'" : "");
  }

  private boolean addCommonFormat(RawRecord row, int field) {
    int from = row.skipSpace(row.start(field), row.end(field));
    int to = row.trimSpace(from, row.end(field));
    if (from == to && row.form(field) == Form.BARE && kind != TypeKind.BINARY) {
      vector.addNull();
      return true;
    }
    return switch (kind) {
      case SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL, NUMERIC ->
          addNumber(row, row.form(field), from, to);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> addDateTime(row, from, to);
      case BOOLEAN ->
          addIf(row.equalsWord(from, to, "true"), 1) || addIf(row.equalsWord(from, to, "false"), 0);
      default -> false;
    };
  }

  private boolean addIf(boolean fits, long value) {
    if (fits) {
      vector.addLong(value);
    }
    return fits;
  }

  private boolean addNumber(RawRecord row, Form form, int from, int to) {
    boolean isNumber = number.scan(row.data(), from, to, comma && form != Form.NUMBER);
    // A code such as 007 is read as a number only if the column's type is declared.
    if (isNumber
        ? declaration == null && number.isCode(form)
        : ValueParser.isNumber(row.text(from, to))) {
      throw ValueException.notA(row.text(from, to), type);
    }
    if (isNumber
        && !(number.hasAtMost(LONG_DIGITS) && addShort(number.unscaled(), number.scale()))) {
      ValueParser.add(vector, number.plain());
    }
    return isNumber;
  }

  private boolean addShort(long unscaled, int scale) {
    return switch (kind) {
      case SMALLINT -> addIf(scale == 0 && unscaled == (short) unscaled, unscaled);
      case INTEGER -> addIf(scale == 0 && unscaled == (int) unscaled, unscaled);
      case BIGINT -> addIf(scale == 0, unscaled);
      case DECIMAL -> addDecimal(unscaled, type.scale() - scale);
      case DOUBLE -> {
        // Both operands are exact, so the quotient is the nearest double.
        double size = (double) Math.abs(unscaled) / (double) POWERS_OF_TEN[scale];
        yield addIf(
            number.hasAtMost(DOUBLE_DIGITS),
            Double.doubleToRawLongBits(number.isNegative() ? -size : size));
      }
      default -> false;
    };
  }

  private boolean addDecimal(long unscaled, int shift) {
    if (shift < 0
        || shift > LONG_DIGITS
        || number.integerDigits() > type.precision() - type.scale()) {
      return false;
    }
    if (type.fitsLong()) {
      vector.addLong(unscaled * POWERS_OF_TEN[shift]);
    } else {
      wide.putLong(0, Math.multiplyHigh(unscaled, POWERS_OF_TEN[shift]))
          .putLong(Long.BYTES, unscaled * POWERS_OF_TEN[shift]);
      vector.addBytes(wide.array());
    }
    return true;
  }

  private boolean addDateTime(RawRecord row, int from, int to) {
    if (!timestamp.scan(row.data(), from, to)) {
      return false;
    }
    // A time without a zone is read as UTC only if the column is declared as timestamptz.
    boolean assumesUtc = declaration != null && declaration.type().kind() == TypeKind.TIMESTAMPTZ;
    boolean zoneFits =
        kind == TypeKind.TIMESTAMPTZ ? timestamp.isZoned() || assumesUtc : !timestamp.isZoned();
    if (!zoneFits
        || !timestamp.fits(monthFirst)
        || (kind == TypeKind.DATE && !timestamp.isMidnight())) {
      throw ValueException.notA(row.text(from, to), type);
    }
    long days = timestamp.days(monthFirst);
    try {
      boolean isDate = kind == TypeKind.DATE;
      long midnight = isDate ? 0 : Math.multiplyExact(days, DateTimes.MICROS_PER_DAY);
      vector.addLong(isDate ? days : Math.addExact(midnight, timestamp.microsOfDay()));
    } catch (ArithmeticException e) {
      throw ValueException.notA(row.text(from, to), type);
    }
    return true;
  }
}
