package dev.tidemark.connectors.mysql;

import static com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer.asBigDecimal;

import dev.tidemark.spi.batch.ValueException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/**
 * Prints MySQL's binary JSON exactly as a query would. The binlog library's parser cannot do this:
 * it garbles negative times, and it drops unsigned 32-bit numbers from large documents.
 */
final class BinaryJsonPrinter {
  /** The server prints a double with an exponent if it is beyond this power of ten. */
  private static final int PLAIN_DIGITS = 15;

  private static final int FRACTION_BITS = 24;

  // The codes of JSON types. Those below LITERAL are objects and arrays, each small and large.
  private static final int SMALL_ARRAY = 2;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;

  // The codes of the column types that an opaque value can have.
  private static final int TIMESTAMP = 7;
  private static final int DATE = 10;
  private static final int TIME = 11;
  private static final int DATETIME = 12;
  private static final int DECIMAL = 246;
  private static final int VAR_STRING = 253;

  private final ByteBuffer in;
  private final StringBuilder text = new StringBuilder();

  private BinaryJsonPrinter(byte[] binary) {
    in = ByteBuffer.wrap(binary).order(ByteOrder.LITTLE_ENDIAN);
  }

  static String text(byte[] binary) {
    if (binary.length == 0) {
      return "null";
    }
    BinaryJsonPrinter printer = new BinaryJsonPrinter(binary);
    printer.printValue(binary[0], 1);
    return printer.text.toString();
  }

  private void printValue(int type, int offset) {
    in.position(offset);
    switch (type) {
      case 0, 1, SMALL_ARRAY, 3 ->
          printContainer(type < SMALL_ARRAY, type % 2 == 0 ? 2 : 4, offset);
      case LITERAL -> text.append(List.of("null", "true", "false").get(in.get()));
      case INT16 -> text.append(in.getShort());
      case UINT16 -> text.append(BinlogBytes.littleEndian(in, 2));
      case INT32 -> text.append(in.getInt());
      case UINT32 -> text.append(BinlogBytes.littleEndian(in, 4));
      case INT64 -> text.append(in.getLong());
      case UINT64 -> text.append(Long.toUnsignedString(in.getLong()));
      case DOUBLE -> printDouble(in.getDouble());
      case STRING -> printString(BinlogBytes.text(in, readLength()));
      case OPAQUE -> printOpaque(Byte.toUnsignedInt(in.get()), readLength());
      default -> throw new ValueException("JSON with a value of the unknown type " + type);
    }
  }

  /**
   * Prints an object or an array. It starts with a count and a size, then has an entry for each key
   * and for each value. An entry holds an offset of {@code width} bytes, or a value that fits
   * there.
   */
  private void printContainer(boolean isObject, int width, int start) {
    int count = (int) BinlogBytes.littleEndian(in, width);
    int keys = start + 2 * width;
    int values = keys + (isObject ? count * (width + 2) : 0);
    text.append(isObject ? '{' : '[');
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      if (isObject) {
        int offset = (int) BinlogBytes.littleEndian(in.position(keys + i * (width + 2)), width);
        int length = (int) BinlogBytes.littleEndian(in, 2);
        printString(BinlogBytes.text(in.position(start + offset), length));
        text.append(": ");
      }
      int type = in.position(values + i * (width + 1)).get();
      boolean isInline = type >= LITERAL && type <= (width == 2 ? UINT16 : UINT32);
      printValue(
          type, isInline ? in.position() : start + (int) BinlogBytes.littleEndian(in, width));
    }
    text.append(isObject ? '}' : ']');
  }

  /** Each byte holds seven bits of the length. Its top bit says that another byte follows. */
  private int readLength() {
    int length = 0;
    int shift = 0;
    byte next;
    do {
      next = in.get();
      length |= (next & 0x7F) << shift;
      shift += 7;
    } while (next < 0);
    return length;
  }

  private void printOpaque(int type, int length) {
    switch (type) {
      case DECIMAL -> {
        BigDecimal value = asBigDecimal(in.get(), in.get(), BinlogBytes.bytes(in, length - 2));
        text.append(value.toPlainString());
      }
      case TIMESTAMP, DATE, TIME, DATETIME -> printString(formatTemporal(type, in.getLong()));
      case VAR_STRING -> printString(BinlogBytes.text(in, length));
      default -> {
        Base64.Encoder encoder = Base64.getMimeEncoder(76, new byte[] {'\n'});
        printString(
            "base64:type" + type + ":" + encoder.encodeToString(BinlogBytes.bytes(in, length)));
      }
    }
  }

  /** The low bits are microseconds, and the rest is packed as in a column. The sign is a time's. */
  private static String formatTemporal(int type, long packed) {
    long whole = Math.abs(packed) >> FRACTION_BITS;
    long hours = type == TIME ? whole >> 12 : whole >> 12 & 31;
    long micros = Math.abs(packed) & ((1 << FRACTION_BITS) - 1);
    String clock =
        String.format(
            Locale.ROOT, "%02d:%02d:%02d.%06d", hours, whole >> 6 & 63, whole & 63, micros);
    if (type == TIME) {
      return (packed < 0 ? "-" : "") + clock;
    }
    long months = whole >> 22;
    String date =
        String.format(Locale.ROOT, "%04d-%02d-%02d", months / 13, months % 13, whole >> 17 & 31);
    return type == DATE ? date : date + " " + clock;
  }

  private void printString(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char character = value.charAt(i);
      int escape = "\"\\\b\f\n\r\t".indexOf(character);
      if (escape >= 0) {
        text.append('\\').append("\"\\bfnrt".charAt(escape));
      } else if (character < ' ') {
        text.append("\\u").append(HexFormat.of().toHexDigits(character));
      } else {
        text.append(character);
      }
    }
    text.append('"');
  }

  private void printDouble(double value) {
    double magnitude = Math.abs(value);
    BigDecimal shortest = BigDecimal.ZERO;
    for (int digits = 1; shortest.doubleValue() != magnitude; digits++) {
      shortest = new BigDecimal(magnitude, new MathContext(digits, RoundingMode.HALF_EVEN));
    }
    shortest = shortest.stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    text.append(Math.copySign(1, value) < 0 ? "-" : "");
    if (exponent < -PLAIN_DIGITS || (exponent >= PLAIN_DIGITS && shortest.scale() <= 0)) {
      BigDecimal mantissa = shortest.movePointLeft(exponent).stripTrailingZeros();
      text.append(mantissa.toPlainString()).append('e').append(exponent);
    } else {
      text.append(shortest.toPlainString()).append(shortest.scale() <= 0 ? ".0" : "");
    }
  }
}
