package dev.tidemark.testing.sqlserver;

import java.util.Set;

/** An error with the number that SQL Server gives it. */
final class SqlError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int number;

  SqlError(int number, String message) {
    super(message, null, false, false);
    this.number = number;
  }

  /** What SQL Server may well take, but the stand-in does not know. */
  static SqlError unsupported(Object what) {
    return new SqlError(50_000, "The stand-in does not support " + what + ".");
  }

  int number() {
    return number;
  }

  /** Whether the batch goes on with its next statement, unless XACT_ABORT is on. */
  boolean endsOnlyTheStatement() {
    return Set.of(515, 1222, 2601, 2627, 2628, 3701, 8115).contains(number);
  }

  /** Whether it rolls the transaction back even if XACT_ABORT is off. */
  boolean endsTheTransaction() {
    return Set.of(241, 245, 1205, 8114).contains(number);
  }
}
