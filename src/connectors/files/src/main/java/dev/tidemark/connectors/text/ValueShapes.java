package dev.tidemark.connectors.text;

/**
 * Remembers the shapes of a column's values. Values have the same <em>shape</em> if they say the
 * same about the column's type, as 12.75 and 31.42 do. Only the first value of each shape needs to
 * be examined, and the others are counted.
 */
final class ValueShapes {
  /** The shape of a value that must be examined in any case. */
  static final int NONE = 0;

  /** What all the values of a column have been so far. */
  enum Kind {
    TEXT,
    NUMBERS,
    DATES
  }

  private final NumberParser number = new NumberParser();
  private final IsoTimestampParser timestamp = new IsoTimestampParser();

  /** A small hash table, in which a shape replaces any other with the same hash. */
  private final int[] shapes = new int[64];

  private final boolean[] fitsOtherFormat = new boolean[shapes.length];

  int of(Kind kind, byte[] bytes, int from, int to) {
    if (kind == Kind.TEXT) {
      return bytes[from] > ' ' ? 1 : NONE;
    } else if (kind == Kind.DATES) {
      return timestamp.scan(bytes, from, to)
          ? 2 + (timestamp.isTimed() ? 1 : 0) + (timestamp.isZoned() ? 1 : 0)
          : NONE;
    } else if (!number.scanPlain(bytes, from, to)) {
      return NONE;
    }
    int scale = number.scale();
    int zeros = 0;
    while (zeros < scale && bytes[to - 1 - zeros] == '0') {
      zeros++;
    }
    return ((number.integerDigits() + 1) << 8) | (scale << 4) | zeros;
  }

  private static int slotOf(int shape) {
    return (shape * 0x9E3779B1) >>> 26;
  }

  boolean isKnown(int shape) {
    return shape != NONE && shapes[slotOf(shape)] == shape;
  }

  /** Whether the values of a known shape also fit the format that is not the usual one. */
  boolean fitsOtherFormat(int shape) {
    return fitsOtherFormat[slotOf(shape)];
  }

  void remember(int shape, boolean fitsOther) {
    shapes[slotOf(shape)] = shape;
    fitsOtherFormat[slotOf(shape)] = fitsOther;
  }
}
