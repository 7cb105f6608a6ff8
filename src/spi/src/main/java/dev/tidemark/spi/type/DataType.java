package dev.tidemark.spi.type;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A kind with its parameters: precision and scale for a decimal, the element for a list. */
public record DataType(TypeKind kind, int precision, int scale, @Nullable DataType element)
    implements Serializable {
  public static final int MAX_PRECISION = 38;
  public static final DataType TEXT = of(TypeKind.TEXT);

  /** What {@code decimal} means where nothing gives a precision. */
  public static final DataType DEFAULT_DECIMAL = decimal(MAX_PRECISION, 9);

  private static final int LONG_DIGITS = 18;

  public static DataType of(TypeKind kind) {
    return new DataType(kind, 0, 0, null);
  }

  /** A decimal, or an unconstrained number if no decimal has that precision and scale. */
  public static DataType decimal(int precision, int scale) {
    boolean fits = precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision;
    return fits ? new DataType(TypeKind.DECIMAL, precision, scale, null) : of(TypeKind.NUMERIC);
  }

  public static DataType listOf(DataType element) {
    return new DataType(TypeKind.LIST, 0, 0, element);
  }

  /** The type of a list's items. */
  public DataType item() {
    return requireNonNull(element);
  }

  /** Whether a vector holds each value in one long. */
  public boolean fitsLong() {
    return switch (kind) {
      case NUMERIC, TEXT, JSON, UUID, BINARY, LIST, WIRE -> false;
      case DECIMAL -> precision <= LONG_DIGITS;
      default -> true;
    };
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "decimal(" + precision + "," + scale + ")";
      case LIST -> element + "[]";
      case TEXT -> "varchar";
      case BINARY -> "blob";
      default -> kind.name().toLowerCase(Locale.ROOT);
    };
  }
}
