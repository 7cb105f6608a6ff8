package dev.tidemark.spi.batch;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;

/** The errors for a value that is past the limit, or that the heap has no room for. */
public final class LargeValueErrors {
  private static final String LEAVE_OUT =
      "select only the other columns in the SQL, or shorten the value at the source or in the"
          + " read's 'query'";
  private static final String RAISE_HEAP =
      "raise the heap, as in JAVA_OPTS=-Xmx2g, or lower engine.threads";
  private static final int COLUMNS_SHOWN = 10;

  private LargeValueErrors() {}

  /** For a value of more than {@link Vector#MAX_VALUE_BYTES}. */
  public static ValueException pastLimit(long bytes) {
    return new ValueException(
        "a value of " + bytes + " bytes, past the limit of 64 MiB", LEAVE_OUT);
  }

  /** For a value of a known size in a known column, whichever of the two limits it met. */
  public static TidemarkException refused(String column, long bytes) {
    ValueException refusal =
        bytes > Vector.MAX_VALUE_BYTES
            ? pastLimit(bytes)
            : new ValueException("a value of " + bytes + " bytes, and the JVM ran out of memory");
    return refusal.in(column, RAISE_HEAP);
  }

  /**
   * For a row that did not fit in the heap, when the driver does not say which value is large. It
   * names the columns that can hold one, and throws {@code cause} itself if none can.
   */
  public static TidemarkException outOfMemory(Schema columns, OutOfMemoryError cause) {
    List<String> names =
        columns.columns().stream()
            .filter(column -> canBeLarge(column.type()))
            .map(column -> Problem.quote(column.name()))
            .toList();
    if (names.isEmpty()) {
      throw cause;
    }
    return new TidemarkException(
            ErrorCode.VALUE_DOES_NOT_FIT,
            (names.size() == 1 ? "column " : "one of the columns ")
                + names.stream().limit(COLUMNS_SHOWN).collect(joining(", "))
                + (names.size() > COLUMNS_SHOWN ? " and others" : "")
                + " holds values that the JVM ran out of memory reading",
            RAISE_HEAP + "; for a value past the limit of 64 MiB, " + LEAVE_OUT)
        .because(cause);
  }

  /** Whether the values of a type have no fixed size. */
  public static boolean canBeLarge(DataType type) {
    return !type.fitsLong() && type.kind() != TypeKind.UUID && type.kind() != TypeKind.DECIMAL;
  }
}
