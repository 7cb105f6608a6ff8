package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.AuditColumns;
import dev.tidemark.core.connector.SchemaPolicy;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeNames;
import dev.tidemark.core.type.TypeWidening;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.state.ReadPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The changes of a sink's columns that its target would not notice by itself. */
public final class ColumnChangeValidator {
  private ColumnChangeValidator() {}

  /** The columns as state records them. */
  public static Map<String, String> of(Schema published) {
    Map<String, String> columns = new TreeMap<>();
    published
        .filter(column -> !AuditColumns.isColumn(column.name()))
        .columns()
        .forEach(column -> columns.put(Identifiers.fold(column.name()), column.type().toString()));
    return columns;
  }

  /**
   * A table would fill a dropped column with NULL, and a folder would take any files at all.
   *
   * @return a warning, if there are changes and the sink's {@code schema_policy} allows them
   */
  static Optional<Problem> require(FlowOutput output, StartingState baseline, Schema published) {
    Map<String, String> before = baseline.columnsOf(output.key());
    Map<String, String> now = of(published);
    SchemaPolicy policy = output.write().schemaPolicy();
    List<String> changes = new ArrayList<>();
    before.keySet().stream()
        .filter(name -> !now.containsKey(name))
        .forEach(name -> changes.add(Problem.show(name) + " is gone"));
    SchemaPolicy needed = SchemaPolicy.ADDITIVE;
    boolean unrelated = false;
    for (Column column : output.isTable() ? List.<Column>of() : published.columns()) {
      String name = Identifiers.fold(column.name());
      String was = before.get(name);
      if (was == null && !AuditColumns.isColumn(name)) {
        changes.add(Problem.show(name) + " is new");
      } else if (was != null && !was.equals(now.get(name))) {
        changes.add(Problem.show(name) + " was " + was + " and is now " + column.type());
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
      return Optional.of(
          new Problem(
              ErrorCode.COLUMNS_CHANGED,
              what,
              output.write().place(),
              output.isTable()
                  ? "none is needed: the table keeps its columns, and this load leaves those alone"
                  : "read the folder's files by column name, since the older ones keep their"
                      + " columns"));
    }

    throw new TidemarkException(
        ErrorCode.SCHEMA_CHANGED,
        what,
        null,
        "keep them as they were in the SQL or under 'columns', "
            + (unrelated ? "" : "set schema_policy: '" + needed.label() + "', ")
            + "or accept the change with "
            + acceptCommand(output, baseline));
  }

  /** A position in a change log cannot be set by hand, so such an entity needs a new snapshot. */
  private static String acceptCommand(FlowOutput output, StartingState baseline) {
    ReadPosition position = baseline.base().position();
    if (position == null || position.watermark() == null) {
      return Problem.command("reset", baseline.key());
    }
    return position.log() == null
        ? Problem.command(
            "state", "set", baseline.key(), "--value", position.watermark().toString())
        : output.refreshCommand();
  }
}
