package dev.tidemark.core.type;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which types hold every value of which others. */
public final class Widening {
  private static final Map<Kind, Integer> DIGITS =
      Map.of(Kind.SMALLINT, 5, Kind.INTEGER, 10, Kind.BIGINT, 19);

  private Widening() {}

  /** The narrowest type that holds the values of both, each with the meaning that it had. */
  public static Optional<DataType> of(DataType left, DataType right) {
    if (left.equals(right)) {
      return Optional.of(left);
    }
    if (left.kind() == Kind.LIST && right.kind() == Kind.LIST) {
      return of(left.item(), right.item()).map(DataType::listOf);
    }
    // Kinds are declared from narrow to wide.
    DataType low = left.kind().compareTo(right.kind()) <= 0 ? left : right;
    DataType high = low.equals(left) ? right : left;
    boolean isExact = low.kind().isInteger() || low.kind() == Kind.DECIMAL;
    boolean holds =
        switch (high.kind()) {
          case INTEGER, BIGINT -> low.kind().isInteger();
          case DOUBLE -> Set.of(Kind.SMALLINT, Kind.INTEGER, Kind.FLOAT).contains(low.kind());
          case NUMERIC -> isExact;
          case TIMESTAMP -> low.kind() == Kind.DATE;
          default -> false;
        };
    if (isExact && high.kind() == Kind.DECIMAL) {
      if (low.kind().isInteger() && high.scale() == 0 && high.precision() < wholeDigits(low)) {
        return Optional.of(low);
      }
      int scale = Math.max(low.scale(), high.scale());
      return Optional.of(
          DataType.decimal(Math.max(wholeDigits(low), wholeDigits(high)) + scale, scale));
    }
    return holds ? Optional.of(high) : Optional.empty();
  }

  private static int wholeDigits(DataType type) {
    return DIGITS.getOrDefault(type.kind(), type.precision() - type.scale());
  }
}
