package dev.tidemark.spi.cursor;

import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.Problem;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;

/** Positions in a change log, as their servers spell them. */
public final class LogPositions {
  /** A binlog's position has the file's number above these bits, and the offset in them. */
  private static final int OFFSET_BITS = 48;

  private LogPositions() {}

  /** A position in PostgreSQL's log. */
  public static CursorValue lsn(long unsigned) {
    return new CursorValue(CursorType.LSN, new BigDecimal(Long.toUnsignedString(unsigned)));
  }

  public static CursorValue binlog(long file, long offset) {
    return new CursorValue(
        CursorType.BINLOG,
        new BigDecimal(
            BigInteger.valueOf(file).shiftLeft(OFFSET_BITS).add(BigInteger.valueOf(offset))));
  }

  /** The number that ends the name of a binlog position's file. */
  public static long fileOf(CursorValue position) {
    return position.number().toBigInteger().shiftRight(OFFSET_BITS).longValueExact();
  }

  public static long offsetOf(CursorValue position) {
    return position.number().longValue() & ((1L << OFFSET_BITS) - 1);
  }

  static String text(CursorValue position) {
    BigInteger number = position.number().toBigInteger();
    return switch (position.type()) {
      case LSN ->
          String.format(
              Locale.ROOT, "%X/%X", number.longValue() >>> Integer.SIZE, number.intValue());
      case BINLOG -> String.format(Locale.ROOT, "%06d:%d", fileOf(position), offsetOf(position));
      default -> String.format(Locale.ROOT, "0x%020X", number);
    };
  }

  static CursorValue parse(CursorType type, String text) {
    String[] parts = text.split("[/:]", 2);
    if (type == CursorType.LSN && text.matches("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}")) {
      return lsn(Long.parseLong(parts[0], 16) << Integer.SIZE | Long.parseLong(parts[1], 16));
    }
    if (type == CursorType.BINLOG && text.matches("\\d{1,10}:\\d{1,14}")) {
      return binlog(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }
    if (type == CursorType.CDC_LSN && text.matches("0[xX]\\p{XDigit}{20}")) {
      return new CursorValue(type, new BigDecimal(new BigInteger(text.substring(2), 16)));
    }
    throw new ValueException(Problem.quote(text) + ", which is not a position in the log");
  }
}
