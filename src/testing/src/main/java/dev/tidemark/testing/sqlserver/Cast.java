package dev.tidemark.testing.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One conversion, which rounds, pads and cuts as SQL Server's does.
 *
 * @param style that of CONVERT, or 0
 */
record Cast(SqlType from, SqlType to, int style) {
  static final Charset CODE_PAGE = Charset.forName("windows-1252");

  /** Refuses types between which not even CAST converts. */
  void requireAllowed() {
    boolean allowed =
        from.family() == to.family()
            || (to.isText() && !to.is("text", "ntext", "xml") && !from.is("image"))
            || (from.isText()
                && !from.is("text", "ntext")
                && (!from.is("xml") || to.is("varbinary"))
                && !to.is("image"))
            || (from.isNumber() && (to.isNumber() || to.is("binary", "varbinary")))
            || (from.is("binary", "varbinary", "timestamp") && to.family() == SqlType.Family.WHOLE)
            || (Moments.isTemporal(from)
                && Moments.isTemporal(to)
                && !(from.is("date", "time") && to.is("date", "time")));
    if (!allowed) {
      throw new SqlError(
          529,
          "Explicit conversion from data type "
              + from.name()
              + " to "
              + to.name()
              + " is not allowed.");
    }
  }

  /** Refuses types between which only CAST converts. */
  void requireImplicit() {
    requireAllowed();
    if ((from.isText() && to.family() == SqlType.Family.BINARY)
        || (from.is("xml") && !to.is("xml"))) {
      throw new SqlError(
          257,
          "Implicit conversion from data type "
              + from.name()
              + " to "
              + to.name()
              + " is not allowed. Use the CONVERT function to run this query.");
    }
  }

  @Nullable Object apply(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    try {
      return switch (to.family()) {
        case WHOLE -> whole(value);
        case EXACT -> exact(value);
        case APPROXIMATE -> approximate(value);
        case TEXT -> fitText(text(value));
        case BINARY -> binary(value);
        case GUID -> value instanceof String text ? UUID.fromString(text.strip()) : value;
        default -> Moments.convert(value, to);
      };
    } catch (IllegalArgumentException e) {
      throw new SqlError(
          to.family() == SqlType.Family.WHOLE ? 245 : 8114,
          "Conversion failed when converting the "
              + from.name()
              + " value '"
              + value
              + "' to data type "
              + to.name()
              + ".");
    }
  }

  /** Whether a value would be cut, which is an error in a column. Trailing spaces go in silence. */
  boolean cuts(@Nullable Object value) {
    return to.size() != SqlType.MAX
        && ((to.isText()
                && value instanceof String text
                && Engine.unpadded(text).length() > to.size())
            || (to.family() == SqlType.Family.BINARY
                && value instanceof byte[] bytes
                && bytes.length > to.size()));
  }

  static BigDecimal number(Object value) {
    return value instanceof Double approximate
        ? new BigDecimal(approximate).round(new MathContext(17))
        : new BigDecimal(value.toString().strip());
  }

  private long whole(Object value) {
    BigInteger number;
    if (value instanceof byte[] bytes) {
      number = new BigInteger(1, bytes);
      return to.is("bigint") ? number.longValue() : number.intValue();
    } else if (value instanceof String text) {
      int truth =
          to.is("bit")
              ? List.of("false", "true").indexOf(text.strip().toLowerCase(Locale.ROOT))
              : -1;
      number =
          truth >= 0
              ? BigInteger.valueOf(truth)
              : text.isBlank() ? BigInteger.ZERO : new BigInteger(text.strip());
    } else {
      number =
          to.is("bit") ? BigInteger.valueOf(number(value).signum()) : number(value).toBigInteger();
    }
    if (to.is("bit")) {
      return Math.abs(number.signum());
    }
    if (to.is("tinyint")
        ? number.signum() < 0 || number.bitLength() > 8
        : number.bitLength() >= to.bytes() * 8) {
      throw overflow();
    }
    return number.longValue();
  }

  private BigDecimal exact(Object value) {
    if (value instanceof String text && text.toLowerCase(Locale.ROOT).contains("e")) {
      throw new NumberFormatException();
    }
    BigDecimal number = number(value).setScale(to.scale(), RoundingMode.HALF_UP);
    if (to.is("money", "smallmoney")
        ? number.unscaledValue().bitLength() >= to.bytes() * 8
        : number.precision() > to.size()) {
      throw overflow();
    }
    return number;
  }

  private double approximate(Object value) {
    double number = value instanceof Double same ? same : number(value).doubleValue();
    double held = to.is("real") ? (float) number : number;
    if (Double.isInfinite(held)) {
      throw overflow();
    }
    return held;
  }

  private String text(Object value) {
    if (value instanceof byte[] bytes) {
      return style == 0
          ? new String(bytes, to.isUnicode() ? UTF_16LE : CODE_PAGE)
          : (style == 1 ? "0x" : "") + HexFormat.of().withUpperCase().formatHex(bytes);
    }
    if (value instanceof Double number) {
      return style == 3
          ? String.format(Locale.ROOT, "%.16e", number)
          : new BigDecimal(number).round(new MathContext(6)).stripTrailingZeros().toPlainString();
    }
    if (value instanceof BigDecimal number) {
      return (from.is("money", "smallmoney") && style != 2 && style != 126
              ? number.setScale(2, RoundingMode.HALF_UP)
              : number)
          .toPlainString();
    }
    if (value instanceof UUID) {
      return value.toString().toUpperCase(Locale.ROOT);
    }
    return Moments.isTemporal(from) ? Moments.text(value, from, style) : value.toString();
  }

  private String fitText(String text) {
    String held = to.isUnicode() ? text : new String(text.getBytes(CODE_PAGE), CODE_PAGE);
    if (to.size() != SqlType.MAX && held.length() > to.size()) {
      if (from.isNumber() || from.is("uniqueidentifier")) {
        throw overflow();
      }
      return held.substring(0, to.size());
    }
    return to.is("char", "nchar") ? held + " ".repeat(to.size() - held.length()) : held;
  }

  private byte[] binary(Object value) {
    if (value instanceof Long number) {
      int size = to.is("varbinary") ? from.bytes() : to.size();
      byte[] padded = ByteBuffer.allocate(size + Long.BYTES).putLong(size, number).array();
      return Arrays.copyOfRange(padded, Long.BYTES, padded.length);
    }
    byte[] bytes;
    if (value instanceof String text) {
      bytes =
          style == 0
              ? text.getBytes(from.isUnicode() ? UTF_16LE : CODE_PAGE)
              : HexFormat.of().parseHex(text.substring(style == 1 ? 2 : 0));
    } else if (value instanceof byte[] same) {
      bytes = same;
    } else {
      throw SqlError.unsupported(from + " as " + to);
    }
    return to.size() != SqlType.MAX && (bytes.length > to.size() || !to.is("varbinary"))
        ? Arrays.copyOf(bytes, to.size())
        : bytes;
  }

  private SqlError overflow() {
    return new SqlError(
        8115,
        "Arithmetic overflow error converting " + from.name() + " to data type " + to.name() + ".");
  }
}
