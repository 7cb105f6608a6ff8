package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.SchemaPolicy;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds the fix to suggest for a statement that a target rejected. */
record WriteErrorAdvice(TargetTable table, WriteSpec write) {
  private static final String RELOAD =
      "drop or rename the table, and load it again with 'tidemark run --full-refresh'";

  static boolean isUniqueViolation(TargetTable table, TidemarkException e) {
    return e.getCause() instanceof SQLException cause
        && table.constraints().isUniqueViolation(cause);
  }

  static TidemarkException withFix(TidemarkException e, String fix) {
    Problem problem = e.problem();
    return new TidemarkException(problem.code(), problem.what(), problem.place(), fix).because(e);
  }

  static String grant(List<String> grants) {
    return "have an administrator run " + String.join("; ", grants);
  }

  /** Runs work outside any transaction, and adds a specific fix to its failure. */
  <T> T withAdvice(Supplier<T> work) {
    try {
      return work.get();
    } catch (TidemarkException e) {
      throw improve(e);
    }
  }

  /** Returns a failure with a specific fix, if there is one. Call it outside any transaction. */
  TidemarkException improve(TidemarkException e) {
    return e.problem().code() == ErrorCode.WRITE_FAILED
            && e.getCause() instanceof SQLException cause
        ? fixOf(cause).map(fix -> withFix(e, fix)).orElse(e)
        : e;
  }

  private Optional<String> fixOf(SQLException e) {
    if (table.constraints().isUniqueViolation(e)) {
      return Optional.of(
          "correct the rows that share the value, or drop that unique constraint of the target. If"
              + " the source has deleted the row that held the value, delete it from the target too"
              + (write.strategy() == WriteStrategy.APPEND
                  ? ". To update the rows that are there, use strategy: 'merge'"
                  : ""));
    }
    String state = String.valueOf(e.getSQLState());
    List<String> grants = state.startsWith("42") ? missingGrants() : List.of();
    if (!grants.isEmpty()) {
      return Optional.of(grant(grants));
    }
    return Optional.of(
            "have an administrator give the user the grant that is named there, or a row security"
                + " policy that accepts these rows")
        .filter(fix -> state.equals("42501"));
  }

  private List<String> missingGrants() {
    try {
      return table.missingGrants(write);
    } catch (TidemarkException e) {
      // The failure that is being explained matters more than this one.
      return List.of();
    }
  }

  /** The fix for an {@code ALTER TABLE} that {@code schema_policy} called for. */
  static String alterFix(String statement) {
    return "remove what is in the way, or else "
        + RELOAD
        + ". If the user may not alter the table, have its owner run "
        + statement;
  }

  /** The fix for a value that a column of the target would change. */
  String valueMismatchFix(TargetColumn column, SinkLoad load) {
    Optional<String> wider = table.widen(column);

    String convert = "convert the value in the SQL, or ";
    if (!table.constraints().canRetype(column)) {
      return convert + RELOAD;
    }
    if (wider.isPresent() && !write.schemaPolicy().allows(SchemaPolicy.EVOLVE)) {
      return convert + "set schema_policy: 'evolve', which widens the column";
    }
    // Text holds the values of any two types.
    Column text = Column.of(column.name(), DataType.TEXT);
    String type =
        TargetColumn.isText(column.stagedType())
            ? column.stagedType()
            : load.key().columns().contains(column.staged())
                ? table.keyTypeOf(text, Schema.of(text))
                : table.typeOf(text);
    return convert + "run " + retype(column, type);
  }

  /** Returns the statements that change a column's type, and any steps that must follow. */
  String retype(TargetColumn column, String type) {
    List<String> drops = table.constraints().dropViewsOn(column);
    String alter = table.forUser(table.retype(column, type));
    return drops.isEmpty()
        ? alter
        : String.join("; ", drops) + "; " + alter + "; then create each view again";
  }
}
