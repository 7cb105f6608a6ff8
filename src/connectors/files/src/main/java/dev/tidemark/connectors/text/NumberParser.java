package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Parses numbers such as 1,234.5 or 1 234,5. The getters describe the last parsed number. */
final class NumberParser {
  /** A long holds any number with this many digits. */
  static final int LONG_DIGITS = 18;

  /** A double keeps any number with this many digits. */
  static final int DOUBLE_DIGITS = 15;

  /** PostgreSQL's highest declared precision. Arithmetic on more digits takes quadratic time. */
  static final int MAX_DIGITS = 1000;

  private static final byte[] MINUS = "\u2212".getBytes(UTF_8);

  /** Thousands separators, other than the point and the comma. */
  private static final List<byte[]> SEPARATORS =
      Stream.of(" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019")
          .map(text -> text.getBytes(UTF_8))
          .toList();

  private byte[] data = MINUS;
  private int from;
  private int to;
  private int at;
  private byte mark;
  private boolean negative;
  private long magnitude;
  private int digits;
  private int integerDigits;
  private int scale;
  private int groups;
  private boolean spaced;
  private boolean marked;
  private boolean exponent;
  private boolean bareExponent;
  private boolean code;

  /** Parses the bytes with a decimal comma or point, and returns whether they are a number. */
  boolean scan(byte[] bytes, int start, int end, boolean comma) {
    data = bytes;
    from = start;
    to = end;
    at = start;
    mark = (byte) (comma ? ',' : '.');
    magnitude = 0;
    digits = 0;
    groups = 0;
    spaced = false;
    exponent = false;
    code = take('+');
    negative = !code && (take('-') || (at < to && data[at] < 0 && take(MINUS)));
    boolean zeroLed = at < to && data[at] == '0';
    int run = digits();
    if (run > 0 && run <= 3 && !zeroLed && at < to && data[at] != mark && !groups()) {
      return false;
    }
    integerDigits = magnitude == 0 && digits <= LONG_DIGITS ? 0 : digits;
    marked = take((char) mark);
    scale = marked ? digits() : 0;
    code |= run == 0 || (zeroLed && run > 1) || (marked && scale == 0);
    return digits > 0 && (at == to || exponent());
  }

  /**
   * Does the same more quickly for a number such as -12.5, with a decimal point. Returns false for
   * any other text, for a code, and for more than {@link #DOUBLE_DIGITS} digits.
   */
  boolean scanPlain(byte[] bytes, int start, int end) {
    boolean hasSign = start < end && bytes[start] == '-';
    int first = hasSign ? start + 1 : start;
    int point = end;
    long value = 0;
    for (int i = first; i < end; i++) {
      int digit = bytes[i] - '0';
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
      } else if (bytes[i] == '.' && point == end) {
        point = i;
      } else {
        return false;
      }
    }
    int whole = point - first;
    negative = hasSign;
    magnitude = value;
    marked = point < end;
    scale = marked ? end - point - 1 : 0;
    digits = whole + scale;
    exponent = false;
    if (whole == 0 || (marked && scale == 0) || digits > DOUBLE_DIGITS) {
      return false;
    }
    integerDigits = bytes[first] == '0' ? 0 : whole;
    return whole == 1 || integerDigits > 0;
  }

  private boolean groups() {
    byte[] separator = null;
    for (int i = 0; i < SEPARATORS.size() && separator == null; i++) {
      separator = isNext(SEPARATORS.get(i)) ? SEPARATORS.get(i) : null;
    }
    spaced = separator != null;
    while (separator == null ? take(mark == '.' ? ',' : '.') : take(separator)) {
      groups++;
      if (digits() != 3) {
        return false;
      }
    }
    return true;
  }

  private boolean exponent() {
    if (groups > 0 || !(take('e') || take('E'))) {
      return false;
    }
    exponent = true;
    boolean signed = take('-') || take('+');
    int start = at;
    while (at < to && data[at] >= '0' && data[at] <= '9') {
      at++;
    }
    code |= at - start > 3;
    bareExponent = !signed && !marked && !negative;
    return at == to && at > start && at - start <= 4;
  }

  private int digits() {
    int start = at;
    int next = at;
    long value = magnitude;
    while (next < to && data[next] >= '0' && data[next] <= '9') {
      value = value * 10 + (data[next++] - '0');
    }
    magnitude = value;
    at = next;
    digits += next - start;
    return next - start;
  }

  private boolean take(char wanted) {
    boolean found = at < to && data[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private boolean take(byte[] wanted) {
    boolean found = isNext(wanted);
    at += found ? wanted.length : 0;
    return found;
  }

  private boolean isNext(byte[] wanted) {
    return to - at >= wanted.length
        && data[at] == wanted[0]
        && Arrays.equals(data, at, at + wanted.length, wanted, 0, wanted.length);
  }

  /** Returns whether the number has no exponent and at most this many digits. */
  boolean hasAtMost(int mostDigits) {
    return !exponent && digits <= mostDigits;
  }

  /** Returns whether the number is too long for its column to be inferred as numeric. */
  boolean isOverlong() {
    return digits > MAX_DIGITS;
  }

  long unscaled() {
    return negative ? -magnitude : magnitude;
  }

  boolean isNegative() {
    return negative;
  }

  /** Returns the number of digits before the decimal mark. A single zero does not count. */
  int integerDigits() {
    return integerDigits;
  }

  int scale() {
    return scale;
  }

  boolean hasDecimalMark() {
    return marked;
  }

  /** Returns whether the number has a point or a comma, as decimal mark or between thousands. */
  boolean isPunctuated() {
    return marked || (groups > 0 && !spaced);
  }

  /** Returns whether spaces or apostrophes separate the thousands. */
  boolean isSpaced() {
    return spaced;
  }

  boolean hasExponent() {
    return exponent;
  }

  /**
   * Returns whether the text is probably a code, which would change if it were stored as a number.
   * Examples are 007, +49 and 12E3. A JSON number is never a code.
   */
  boolean isCode(RawRecord.Form form) {
    return form != RawRecord.Form.NUMBER && (code || (exponent && bareExponent));
  }

  /** Returns the number in the syntax of {@link BigDecimal}. */
  String plain() {
    StringBuilder text = new StringBuilder(negative && data[from] != '-' ? "-" : "");
    for (int i = from; i < to; i++) {
      if (data[i] == mark) {
        text.append('.');
      } else if ((data[i] >= '0' && data[i] <= '9') || "+-eE".indexOf(data[i]) >= 0) {
        text.append((char) data[i]);
      }
    }
    return text.toString();
  }

  /** Returns whether the bytes are a number with either decimal mark. */
  boolean isNumber(byte[] bytes) {
    return scan(bytes, 0, bytes.length, false) || scan(bytes, 0, bytes.length, true);
  }
}
