package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.SchemaPolicy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import dev.tidemark.spi.type.TypeWidening;
import dev.tidemark.state.ReadPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Detects changes in a sink's columns that the target itself would accept silently. */
public final class ColumnChangeValidator {
  private ColumnChangeValidator() {}

  /** Returns the column names and types in the form that state stores. */
  public static Map<String, String> of(Schema published) {
    Map<String, String> columns = new TreeMap<>();
    for (Column column : published.columns()) {
      if (!AuditColumns.isColumn(column.name())) {
        columns.put(Identifiers.fold(column.name()), column.type().toString());
      }
    }
    return columns;
  }

  /**
   * Compares the columns with those of the last load. Without this check, a table would fill a
   * dropped column with NULL, and a folder would accept files with any columns.
   *
   * @return a warning if there are changes that the sink's {@code schema_policy} allows
   */
  static Optional<Problem> require(FlowOutput output, StartingState starting, Schema published) {
    Map<String, String> before = starting.columnsOf(output.key());
    Map<String, String> now = of(published);
    SchemaPolicy policy = output.write().schemaPolicy();
    List<String> changes = new ArrayList<>();
    before.keySet().stream()
        .filter(name -> !now.containsKey(name))
        .forEach(name -> changes.add(Problem.quote(name) + " is gone"));
    SchemaPolicy needed = SchemaPolicy.ADDITIVE;
    boolean unrelated = false;
    for (Column column :
        output.has(Capability.TARGET_SCHEMA) ? List.<Column>of() : published.columns()) {
      String name = Identifiers.fold(column.name());
      String was = before.get(name);
      if (was == null && !AuditColumns.isColumn(name)) {
        changes.add(Problem.quote(name) + " is new");
      } else if (was != null && !was.equals(now.get(name))) {
        changes.add(Problem.quote(name) + " was " + was + " and is now " + column.type());
        needed = SchemaPolicy.EVOLVE;
        unrelated |=
            TypeNames.parse(was).flatMap(old -> TypeWidening.of(old, column.type())).isEmpty();
      }
    }
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    String what =
        "the columns for " + output.key() + " have changed: " + String.join(", ", changes);
    if (!unrelated && policy.allows(needed)) {
      String fix =
          output.has(Capability.TARGET_SCHEMA)
              ? "none is needed: the table keeps its columns, and this load leaves those alone"
              : "read the folder's files by column name, since the older ones keep their columns";
      return Optional.of(output.problem(ErrorCode.COLUMNS_CHANGED, what, fix));
    }

    throw new TidemarkException(
        ErrorCode.SCHEMA_CHANGED,
        what,
        "keep them as they were in the SQL or under 'columns', "
            + (unrelated ? "" : "set schema_policy: '" + needed.label() + "', ")
            + "or accept the change with "
            + acceptCommand(output, starting));
  }

  /** A position in a change log cannot be set by hand, so such an entity needs a new snapshot. */
  private static String acceptCommand(FlowOutput output, StartingState starting) {
    ReadPosition position = starting.base().position();
    if (position == null || position.watermark() == null) {
      return Problem.command("reset", starting.key());
    }
    return position.log() == null
        ? Problem.command(
            "state", "set", starting.key(), "--value", position.watermark().toString())
        : output.refreshCommand();
  }
}
