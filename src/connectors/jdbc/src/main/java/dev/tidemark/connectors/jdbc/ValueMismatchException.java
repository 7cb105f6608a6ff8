package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.TidemarkException;
import org.jspecify.annotations.Nullable;

/**
 * A staged value does not fit its column. Finding the fix takes queries, which a transaction that
 * has failed cannot run, so this is explained after the rollback.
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
    return value.in(column.name(), advice.ofMisfit(column, load)).because(this);
  }
}
