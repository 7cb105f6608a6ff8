package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/**
 * Reports that a staged value does not fit its target column. Finding the fix needs queries, which
 * a failed transaction cannot run, so the error is explained after the rollback.
 */
final class ValueMismatchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient TargetColumn column;
  private final ValueException value;

  ValueMismatchException(TargetColumn column, ValueException value, @Nullable Throwable cause) {
    super(value.getMessage(), cause);
    this.column = column;
    this.value = value;
  }

  TidemarkException explain(WriteErrorAdvice advice, SinkLoad load) {
    return value.in(column.name(), advice.valueMismatchFix(column, load)).because(this);
  }
}
