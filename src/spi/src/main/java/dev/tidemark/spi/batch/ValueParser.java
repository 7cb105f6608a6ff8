package dev.tidemark.spi.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Reads text as a typed value. Where a database's cast would round or cut, this refuses. */
public final class ValueParser {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,4})?");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(?:inity)?");
  private static final Pattern UUID_DIGITS =
      Pattern.compile("\\p{XDigit}{8}(?:-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

  private ValueParser() {}

  /**
   * Adds the value that {@code text} stands for.
   *
   * @throws ValueException if the vector's type has no such value
   */
  public static void add(Vector vector, String text) {
    try {
      switch (vector.type().kind()) {
        case TEXT -> vector.addString(text);
        case JSON -> vector.addString(require(JsonText.isValid(text), text));
        case BINARY, WIRE ->
            vector.addBytes(
                text.startsWith("\\x")
                    ? HexFormat.of().parseHex(text, 2, text.length())
                    : text.getBytes(UTF_8));
        case LIST -> addList(vector, text);
        default -> addScalar(vector, text.strip());
      }
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException | IOException e) {
      throw ValueException.notA(text, vector.type());
    }
  }

  public static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private static void addScalar(Vector vector, String text) {
    TypeKind kind = vector.type().kind();
    switch (kind) {
      case BOOLEAN -> vector.addLong(truth(text));
      case SMALLINT -> vector.addLong(number(text).shortValueExact());
      case INTEGER -> vector.addLong(number(text).intValueExact());
      case BIGINT -> vector.addLong(number(text).longValueExact());
      case FLOAT, DOUBLE -> vector.addDouble(floating(text, kind));
      case DECIMAL -> vector.addDecimal(number(text));
      case NUMERIC ->
          vector.addString(
              NOT_FINITE.matcher(text).matches()
                  ? Double.toString(floating(text, TypeKind.DOUBLE))
                  : number(text).toPlainString());
      case UUID ->
          vector.addBytes(
              HexFormat.of()
                  .parseHex(require(UUID_DIGITS.matcher(text).matches(), text).replace("-", "")));
      case TIME -> vector.addLong(time(text));
      default -> vector.addLong(moment(text, kind));
    }
  }

  private static int truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> 1;
      case "false", "f", "no", "n", "0" -> 0;
      default -> throw new IllegalArgumentException();
    };
  }

  private static BigDecimal number(String text) {
    return new BigDecimal(require(isNumber(text), text));
  }

  /** The nearest binary value, which is what a float means, unless a whole number would change. */
  private static double floating(String text, TypeKind kind) {
    if (NOT_FINITE.matcher(text).matches()) {
      double infinity = text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      return text.equalsIgnoreCase("nan") ? Double.NaN : infinity;
    }
    BigDecimal written = number(text);
    double value = kind == TypeKind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
    require(Double.isFinite(value) && (value != 0 || written.signum() == 0), text);
    boolean whole = written.scale() == 0 && text.chars().noneMatch(Character::isLetter);
    require(!whole || new BigDecimal(value).compareTo(written) == 0, text);
    return value;
  }

  private static long time(String text) {
    if (text.equals("24:00:00")) {
      return DateTimes.MICROS_PER_DAY;
    }
    long nanos = LocalTime.parse(text).toNanoOfDay();
    require(nanos % 1000 == 0, text);
    return nanos / 1000;
  }

  private static long moment(String text, TypeKind kind) {
    if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
      return (text.startsWith("-") ? -1 : 1)
          * (kind == TypeKind.DATE ? DateTimes.INFINITE_DAYS : DateTimes.INFINITE_MICROS);
    }
    DateTimes.Parsed moment = DateTimes.parse(text).orElseThrow(IllegalArgumentException::new);
    require(moment.fitsMicros() && (moment.offset() == null || kind == TypeKind.TIMESTAMPTZ), text);
    if (kind != TypeKind.DATE) {
      return moment.micros();
    }
    require(moment.local().toLocalTime().equals(LocalTime.MIDNIGHT), text);
    return moment.local().toLocalDate().toEpochDay();
  }

  private static void addList(Vector vector, String text) throws IOException {
    Vector items = vector.items();
    try (JsonParser parser = JsonText.FACTORY.createParser(text)) {
      require(parser.nextToken() == JsonToken.START_ARRAY, text);
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
          items.addNull();
        } else if (parser.currentToken().isStructStart() || items.type().kind() == TypeKind.JSON) {
          add(items, JsonText.copy(parser));
        } else {
          add(items, parser.getText());
        }
      }
      require(parser.nextToken() == null, text);
    }
    vector.endList();
  }

  private static String require(boolean condition, String text) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
    return text;
  }
}
