package dev.tidemark.spi.cursor;

import dev.tidemark.spi.batch.DateTimes;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One value of a cursor, as an exact number. State stores its text, and users see the same text.
 */
public record CursorValue(CursorType type, BigDecimal number)
    implements Comparable<CursorValue>, Serializable {
  public CursorValue {
    // One spelling for each value, so that equals agrees with compareTo.
    if (number.scale() != 0) {
      number = number.stripTrailingZeros();
      number = number.scale() < 0 ? number.setScale(0, RoundingMode.UNNECESSARY) : number;
    }
  }

  /** The higher of two values, either of which may be missing. */
  public static @Nullable CursorValue max(@Nullable CursorValue left, @Nullable CursorValue right) {
    return left == null || (right != null && right.compareTo(left) > 0) ? right : left;
  }

  public boolean isInfinite() {
    long infinite = type == CursorType.DATE ? DateTimes.INFINITE_DAYS : DateTimes.INFINITE_MICROS;
    return !type.isNumber() && number.abs().compareTo(BigDecimal.valueOf(infinite)) >= 0;
  }

  /** Adds a distance. Infinity stays infinity, and a time that overflows becomes infinity. */
  public CursorValue plus(BigDecimal distance) {
    CursorValue moved = isInfinite() ? this : new CursorValue(type, number.add(distance));
    return moved.isInfinite()
        ? type.parse(moved.number.signum() < 0 ? "-infinity" : "infinity")
        : moved;
  }

  /** The value just below this one. For a decimal it is a little below the last digit. */
  public CursorValue justBelow() {
    return plus(
        type == CursorType.DECIMAL
            ? number.ulp().movePointLeft(6).negate()
            : BigDecimal.valueOf(-1, type.hasSevenDigits() ? 1 : 0));
  }

  /** A whole number that sorts as a time does. */
  public long rank() {
    return number.movePointRight(type.hasSevenDigits() ? 1 : 0).longValue();
  }

  public boolean isAbove(@Nullable CursorValue other) {
    return other == null || compareTo(other) > 0;
  }

  @Override
  public int compareTo(CursorValue other) {
    return number.compareTo(other.number);
  }

  @Override
  public String toString() {
    if (type.isLogPosition()) {
      return LogPositions.text(this);
    }
    // A bound can lie outside the eight bytes, as one does that 'lookback' has lowered.
    if (type == CursorType.ROWVERSION
        && number.signum() >= 0
        && number.toBigInteger().bitLength() <= Long.SIZE) {
      return "0x" + HexFormat.of().withUpperCase().toHexDigits(number.longValue());
    }
    if (type.isNumber()) {
      return number.toPlainString();
    }
    if (type == CursorType.DATE) {
      return DateTimes.date(number.longValueExact());
    }
    BigDecimal micros = number.setScale(0, RoundingMode.FLOOR);
    String text = DateTimes.timestamp(micros.longValueExact(), 'T', false);
    String finer =
        number.scale() == 0 ? "" : number.subtract(micros).toPlainString().substring("0.".length());
    return (text.contains(".") || isInfinite() ? text : text + ".000000") + finer;
  }
}
