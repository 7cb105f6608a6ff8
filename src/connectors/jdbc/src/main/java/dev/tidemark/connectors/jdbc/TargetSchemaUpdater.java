package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.SchemaChangeWarnings;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.TrackingColumns;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.SchemaPolicy;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates or alters a target to fit a load's columns, as far as {@code schema_policy} allows. */
record TargetSchemaUpdater(JdbcSession session, TargetTable table, WriteSpec write, SinkLoad load) {
  private record Change(String statement, @Nullable Problem warning) {}

  boolean exists() {
    return table.exists(table.simpleName());
  }

  /**
   * Rejects a table that cannot take the load, and warns of what {@link #createOrAlter} will do.
   */
  List<Problem> check() {
    TrackingColumns.requireFreeNames(load, write);
    List<Problem> warnings = new ArrayList<>();
    changes().forEach(change -> Optional.ofNullable(change.warning()).ifPresent(warnings::add));
    if (!load.copiedConstraints().indexes().isEmpty() && !exists()) {
      warnings.addAll(creator().warnings());
    }
    if (load.merge() != null && exists()) {
      String what =
          "no index of "
              + write.key()
              + " starts with its keys, so every merge scans it, perhaps many times";
      table
          .missingIndex(load.key().names())
          .map(fix -> new Problem(ErrorCode.UNINDEXED_CURSOR, what, write.place(), fix))
          .ifPresent(warnings::add);
    }
    return warnings;
  }

  void createOrAlter(boolean isNew) {
    if (isNew) {
      creator().create(wanted(Set.of()));
    } else {
      changes().forEach(this::alter);
    }
  }

  TargetTableCreator creator() {
    return new TargetTableCreator(session, table, write, load);
  }

  private void alter(Change change) {
    try {
      session.execute(change.statement());
    } catch (TidemarkException e) {
      throw e.problem().code() == ErrorCode.WRITE_FAILED
          ? WriteErrorAdvice.withFix(
              e, WriteErrorAdvice.alterFix(table.forUser(change.statement())))
          : e;
    }
  }

  private boolean isAddedByTidemark(Column column) {
    return isAudit(column) || !load.published().columns().contains(column);
  }

  boolean isAudit(Column column) {
    return write.options().get(WriteSpec.AUDIT) && AuditColumns.isColumn(column.name());
  }

  /** Pairs each published column with its column in the target, if the target has one. */
  List<TargetColumn> columns() {
    return match(load.published(), table.columnsOf(table.simpleName()));
  }

  /**
   * Returns the target's soft-delete or history columns, ordered as in {@link TrackingColumns#of}.
   */
  List<TargetColumn> trackingColumns() {
    Map<String, String> existing = table.columnsOf(table.simpleName());
    return match(TrackingColumns.of(load, existing.keySet()), existing);
  }

  private Schema wanted(Set<String> existing) {
    return load.published().plus(TrackingColumns.of(load, existing));
  }

  private List<TargetColumn> match(Schema staged, Map<String, String> existing) {
    Schema key = load.primaryKey();
    Schema names =
        new Schema(existing.keySet().stream().map(name -> Column.of(name, DataType.TEXT)).toList());
    List<TargetColumn> matched = new ArrayList<>();
    for (Column column : staged.columns()) {
      String name = names.find(column.name()).map(Column::name).orElse(null);
      if (name != null && (name.equals(column.name()) || !staged.names().contains(name))) {
        String type = requireNonNull(existing.get(name));
        matched.add(new TargetColumn(column, table.typeOf(column, key), name, type));
      }
    }
    return matched;
  }

  private List<Change> changes() {
    Map<String, String> existing = table.columnsOf(table.simpleName());
    if (existing.isEmpty()) {
      return List.of();
    }
    Schema wanted = wanted(existing.keySet());
    List<TargetColumn> matched = match(wanted, existing);
    matched.forEach(this::requireSameZoneKind);
    Set<Column> known = matched.stream().map(TargetColumn::staged).collect(Collectors.toSet());
    Schema added = wanted.filter(column -> !known.contains(column));
    if (load.keepsHistory() && !known.containsAll(TrackingColumns.of(load, Set.of()).columns())) {
      throw TrackingColumns.notAHistoryTable(table.name());
    }
    requireAllowed(added.filter(column -> !isAddedByTidemark(column)));
    List<Change> changes = new ArrayList<>(added.columns().stream().map(this::adding).toList());
    if (write.schemaPolicy().allows(SchemaPolicy.EVOLVE)) {
      Set<String> generated = table.constraints().generatedColumns();
      for (TargetColumn column : matched) {
        if (!generated.contains(column.name())) {
          table.widen(column).ifPresent(type -> changes.add(widening(column, type)));
        }
      }
    }
    return changes;
  }

  private void requireAllowed(Schema added) {
    boolean isKey = added.columns().stream().anyMatch(load.key().columns()::contains);
    if (added.size() == 0 || (write.schemaPolicy().allows(SchemaPolicy.ADDITIVE) && !isKey)) {
      return;
    }
    throw new TidemarkException(
        ErrorCode.SCHEMA_CHANGED,
        table.name() + " has no column " + Strings.join(" or ", added.names(), Problem::quote),
        isKey
            ? "its rows could not be matched by a key that they lack: correct 'keys', or drop the"
                + " table and run with --full-refresh"
            : "leave it out of the SELECT, set schema_policy: 'additive', or run "
                + Strings.join(
                    "; ", added.columns(), column -> table.forUser(adding(column).statement())));
  }

  private Change adding(Column column) {
    String type = table.typeOf(column);
    String statement = table.addColumn(Identifiers.quote(column.name()), type);
    return new Change(
        statement,
        isAddedByTidemark(column)
            ? null
            : SchemaChangeWarnings.added(write, load, column.name(), type));
  }

  private Change widening(TargetColumn column, String type) {
    if (!table.constraints().dropViewsOn(column).isEmpty()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          Strings.format(
              "column %s of %s must be widened to %s, but a view depends on it",
              Problem.quote(column.name()), table.name(), type),
          write.place(),
          "keep the definition of each view, and run "
              + new WriteErrorAdvice(table, write).retype(column, type));
    }
    return new Change(
        table.retype(column, type),
        SchemaChangeWarnings.widened(write, column.name(), column.type(), type));
  }

  /** A cast between timestamps with and without a zone is reversible, but changes their meaning. */
  private void requireSameZoneKind(TargetColumn column) {
    Set<TypeKind> kinds =
        Stream.of(column.stagedType(), column.type())
            .flatMap(type -> table.parse(type).stream())
            .map(type -> type.kind() == TypeKind.LIST ? type.item().kind() : type.kind())
            .collect(Collectors.toSet());
    if (kinds.equals(Set.of(TypeKind.TIMESTAMP, TypeKind.TIMESTAMPTZ))) {
      throw new TidemarkException(
          ErrorCode.SCHEMA_CHANGED,
          Strings.format(
              "column %s is %s here but %s in %s",
              Problem.quote(column.name()),
              column.stagedType().toLowerCase(Locale.ROOT),
              column.type().toLowerCase(Locale.ROOT),
              table.name()),
          "change the target's type, or say which zone is meant with AT TIME ZONE");
    }
  }
}
