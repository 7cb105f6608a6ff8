package dev.tidemark.connectors.text;

import static dev.tidemark.connectors.text.NumberParser.DOUBLE_DIGITS;
import static dev.tidemark.connectors.text.NumberParser.LONG_DIGITS;

import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeWidening;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Collects statistics about the values that fit one format, and finds a type for them all. */
final class TypeEvidence {

  private static final BigDecimal LEAST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal MOST = BigDecimal.valueOf(Long.MAX_VALUE);

  private long count;
  private @Nullable ExampleValue firstMisfit;

  private int integerDigits;
  private int scale;

  /** The scale without zeros at the end. */
  private int neededScale;

  private boolean marked;
  private boolean exponents;
  private boolean pastLong;
  private boolean pastDouble;

  private boolean timed;
  private boolean zoned;
  private boolean zoneless;

  /** How many values fit. */
  long count() {
    return count;
  }

  /** Returns the first value that does not fit. */
  @Nullable ExampleValue firstMisfit() {
    return firstMisfit;
  }

  void addMisfit(TextFile file, RawRecord row, int from, int to) {
    if (firstMisfit == null) {
      firstMisfit = ExampleValue.of(file, row, from, to);
    }
  }

  /** Counts values that are like earlier ones. */
  void addRepeats(int more) {
    count += more;
  }

  void add(NumberParser number) {
    count++;
    marked |= number.hasDecimalMark();
    exponents |= number.hasExponent();
    if (number.isOverlong()) {
      // No fixed-size type holds this number, so its exact value is not needed.
      integerDigits = Math.max(integerDigits, NumberParser.MAX_DIGITS);
      pastLong = true;
      pastDouble = true;
      return;
    }
    if (!number.hasAtMost(pastDouble ? LONG_DIGITS : DOUBLE_DIGITS)) {
      addLong(new BigDecimal(number.plain()));
      return;
    }
    integerDigits = Math.max(integerDigits, number.integerDigits());
    scale = Math.max(scale, number.scale());
    int needed = number.scale();
    for (long rest = number.unscaled(); needed > neededScale && rest % 10 == 0; rest /= 10) {
      needed--;
    }
    neededScale = Math.max(neededScale, needed);
  }

  private void addLong(BigDecimal value) {
    integerDigits =
        Math.max(integerDigits, value.signum() == 0 ? 0 : value.precision() - value.scale());
    scale = Math.max(scale, value.scale());
    if (value.scale() > neededScale) {
      neededScale = Math.max(neededScale, value.stripTrailingZeros().scale());
    }
    pastLong |= value.compareTo(LEAST) < 0 || value.compareTo(MOST) > 0;
    if (!pastDouble) {
      double near = value.doubleValue();
      pastDouble =
          !Double.isFinite(near) || new BigDecimal(ValueFormatter.of(near)).compareTo(value) != 0;
    }
  }

  void add(TimestampParser parser) {
    count++;
    timed |= parser.isTimed();
    zoned |= parser.isZoned();
    zoneless |= !parser.isZoned();
  }

  /** Adds other statistics, and adds {@code lines} to their line numbers. */
  void append(TypeEvidence more, long lines) {
    count += more.count;
    firstMisfit = ExampleValue.first(firstMisfit, more.firstMisfit, lines);
    integerDigits = Math.max(integerDigits, more.integerDigits);
    scale = Math.max(scale, more.scale);
    neededScale = Math.max(neededScale, more.neededScale);
    marked |= more.marked;
    exponents |= more.exponents;
    pastLong |= more.pastLong;
    pastDouble |= more.pastDouble;
    timed |= more.timed;
    zoned |= more.zoned;
    zoneless |= more.zoneless;
  }

  boolean hasDecimalMark() {
    return marked;
  }

  DataType numberType() {
    if (!marked && !exponents && !pastLong) {
      return DataType.of(TypeKind.BIGINT);
    }
    if (exponents && !pastDouble) {
      return DataType.of(TypeKind.DOUBLE);
    }
    int digits = integerDigits + scale;
    return DataType.decimal(
        digits <= LONG_DIGITS ? LONG_DIGITS : Math.max(digits, DataType.MAX_PRECISION), scale);
  }

  /** Returns a column's earlier numeric type, widened only if these values need that. */
  DataType numberTypeFrom(DataType known) {
    if (known.kind() == TypeKind.DOUBLE) {
      return pastDouble ? DataType.of(TypeKind.NUMERIC) : known;
    }
    if (known.kind() == TypeKind.BIGINT && neededScale == 0 && !pastLong) {
      return known;
    }
    int places = neededScale > known.scale() ? scale : known.scale();
    return TypeWidening.of(known, DataType.decimal(Math.max(1, integerDigits + places), places))
        .orElse(known);
  }

  /** Returns the date or timestamp type, or empty if only some values have a time zone. */
  Optional<DataType> dateTimeType() {
    TypeKind kind = zoned ? TypeKind.TIMESTAMPTZ : timed ? TypeKind.TIMESTAMP : TypeKind.DATE;
    return zoned && zoneless ? Optional.empty() : Optional.of(DataType.of(kind));
  }
}
