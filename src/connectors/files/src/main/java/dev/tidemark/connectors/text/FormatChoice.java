package dev.tidemark.connectors.text;

/** Says which of two possible formats the values of a column show. */
enum FormatChoice {
  NONE,
  /** A decimal point, or the day before the month. */
  USUAL,
  /** A decimal comma, or the month before the day. */
  OTHER,
  BOTH;

  FormatChoice and(FormatChoice more) {
    if (this == NONE || this == more) {
      return more;
    }
    return more == NONE ? this : BOTH;
  }

  FormatChoice or(FormatChoice fallback) {
    return this == NONE ? fallback : this;
  }

  boolean isDecided() {
    return this == USUAL || this == OTHER;
  }
}
