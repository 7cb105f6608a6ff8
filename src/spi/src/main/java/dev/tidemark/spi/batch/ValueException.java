package dev.tidemark.spi.batch;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/** A value does not fit its type exactly. The caller that knows the column calls {@link #in}. */
public final class ValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final @Nullable String ownFix;

  /** {@code what} continues "column c holds ...". */
  public ValueException(String what) {
    this(what, null);
  }

  /** {@code ownFix} takes the place of the advice that suits a value of the wrong type. */
  ValueException(String what, @Nullable String ownFix) {
    super(what, null, false, false);
    this.ownFix = ownFix;
  }

  public static ValueException notA(String text, Object type) {
    return new ValueException(Problem.quote(text) + ", which does not fit " + type);
  }

  public TidemarkException in(String column, String fix) {
    return new TidemarkException(
        ErrorCode.VALUE_DOES_NOT_FIT,
        "column " + Problem.quote(column) + " holds " + getMessage(),
        requireNonNullElse(ownFix, fix));
  }
}
