package dev.tidemark.spi.type;

/** A family of values, and how a vector holds them. */
public enum TypeKind {
  /** A long, 0 or 1. */
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  /** A long holding the bits of the value widened to a double. */
  FLOAT,
  /** A long holding the bits. */
  DOUBLE,
  /** Unscaled: a long up to 18 digits, else 16 bytes of big-endian two's complement. */
  DECIMAL,
  /** A number with no fixed precision, as its exact text. It may be NaN or infinite. */
  NUMERIC,
  TEXT,
  JSON,
  /** 16 bytes. */
  UUID,
  BINARY,
  /** Days since 1970. Plus or minus {@link Integer#MAX_VALUE} is infinite. */
  DATE,
  /** Microseconds since midnight. */
  TIME,
  /**
   * Microseconds since 1970 on a clock with no zone. Plus or minus {@link Long#MAX_VALUE} is
   * infinite.
   */
  TIMESTAMP,
  /** As {@link #TIMESTAMP}, in UTC. */
  TIMESTAMPTZ,
  LIST,
  /** Bytes in the source's own wire format, on their way to a sink that speaks it too. */
  WIRE;

  public boolean isInteger() {
    return this == SMALLINT || this == INTEGER || this == BIGINT;
  }

  public boolean isTimestamp() {
    return this == TIMESTAMP || this == TIMESTAMPTZ;
  }

  /** The kind that stands for a group of related kinds, as BIGINT does for all integers. */
  public TypeKind family() {
    return switch (this) {
      case SMALLINT, INTEGER -> BIGINT;
      case FLOAT -> DOUBLE;
      case NUMERIC -> DECIMAL;
      case TIMESTAMPTZ -> TIMESTAMP;
      default -> this;
    };
  }
}
