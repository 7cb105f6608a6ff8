package dev.tidemark.spi.type;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds a type that can hold every value of two other types. */
public final class TypeWidening {
  private static final Map<TypeKind, Integer> DIGITS =
      Map.of(TypeKind.SMALLINT, 5, TypeKind.INTEGER, 10, TypeKind.BIGINT, 19);

  private TypeWidening() {}

  /** The narrowest type that holds the values of both, each with the meaning that it had. */
  public static Optional<DataType> of(DataType left, DataType right) {
    if (left.equals(right)) {
      return Optional.of(left);
    }
    if (left.kind() == TypeKind.LIST && right.kind() == TypeKind.LIST) {
      return of(left.item(), right.item()).map(DataType::listOf);
    }
    // Kinds are declared from narrow to wide.
    DataType low = left.kind().compareTo(right.kind()) <= 0 ? left : right;
    DataType high = low.equals(left) ? right : left;
    boolean isExact = low.kind().isInteger() || low.kind() == TypeKind.DECIMAL;
    boolean holds =
        switch (high.kind()) {
          case INTEGER, BIGINT -> low.kind().isInteger();
          case DOUBLE ->
              Set.of(TypeKind.SMALLINT, TypeKind.INTEGER, TypeKind.FLOAT).contains(low.kind());
          case NUMERIC -> isExact;
          case TIMESTAMP -> low.kind() == TypeKind.DATE;
          default -> false;
        };
    if (isExact && high.kind() == TypeKind.DECIMAL) {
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
