package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.batch.ValueException;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.TidemarkException;
import java.util.List;
import java.util.Optional;

/** Moves the rows of one load from its stage into its table, inside the caller's transaction. */
final class Publication {
  private final TableShape shape;
  private final Session session;
  private final Table table;
  private final Load load;
  private final Stage stage;
  private String staged = "";

  Publication(TableShape shape, Stage stage) {
    this.shape = shape;
    this.stage = stage;
    session = shape.session();
    table = shape.table();
    load = shape.load();
  }

  Counts apply(List<Receipt> receipts) {
    staged = stage.open(load, receipts);
    boolean isNew = !shape.exists();
    // Adding the primary key checks the keys too, so try that before paying for a check of our own.
    if (isNew && stage.become(load)) {
      return new Counts(Receipt.totalRows(receipts), 0, 0, 0);
    }
    Load.Merge merge = load.merge();
    StagedKeys keys = merge == null ? null : new StagedKeys(session, table, load, merge, staged);
    long superseded = keys == null ? 0 : keys.settle();
    long rows = Receipt.totalRows(receipts) - superseded;
    if (!table.commitsOnDdl()) {
      shape.fit(isNew);
    }
    List<TargetColumn> columns = shape.columns();
    requireShaped(columns);
    columns.forEach(this::requireFit);
    columns.stream()
        .filter(column -> load.key().columns().contains(column.staged()))
        .forEach(table::checkKey);
    long deleted = isNew ? 0 : clear(columns);
    Counts counts =
        keys == null || session.first(table.limitOne("SELECT 1 FROM " + table.name())).isEmpty()
            ? append(columns, rows)
            : merge(keys, columns, rows);
    stage.requireUnchanged(load, rows);
    return counts.plus(new Counts(0, 0, deleted, superseded));
  }

  /** A table that was shaped before the transaction could have been changed since. */
  private void requireShaped(List<TargetColumn> columns) {
    if (columns.size() < load.published().size()) {
      throw new TidemarkException(
          Code.SCHEMA_CHANGED,
          table.name() + " was dropped or altered during the load",
          null,
          "run again");
    }
  }

  private Counts append(List<TargetColumn> columns, long rows) {
    requireAll(insert(columns, ""), rows);
    return new Counts(rows, 0, 0, 0);
  }

  private Counts merge(StagedKeys order, List<TargetColumn> columns, long rows) {
    Load.Merge merge = order.merge();
    List<TargetColumn> keys =
        columns.stream().filter(column -> merge.keys().contains(column.staged().name())).toList();
    String sameKey = keys.stream().map(table::sameKey).collect(joining(" AND "));
    List<TargetColumn> values =
        columns.stream().filter(column -> !keys.contains(column) || table.isLoose(column)).toList();
    // A row that would stay as it is is not written, and so is not counted.
    List<TargetColumn> compared =
        values.stream().filter(column -> !shape.isAudit(column.staged())).toList();
    long updated =
        compared.isEmpty()
            ? 0
            : session.execute(
                table.update(
                    staged,
                    values,
                    sameKey,
                    "("
                        + table.differs(compared)
                        + ")"
                        + (merge.keepsHigher() ? " AND " + order.isNotOutranked(columns) : "")));
    String unmatched = table.unmatched(sameKey, keys.get(0).quoted());
    long inserted = insert(columns, unmatched);
    if (inserted + updated < rows) {
      requireAll(rows - session.number("SELECT count(*) FROM " + staged + " s" + unmatched), rows);
    }
    return new Counts(inserted, updated, 0, 0);
  }

  private void requireFit(TargetColumn column) {
    String fix =
        "change the target column's type, set schema_policy: 'evolve' if a wider one would do, or"
            + " convert the value in the SQL";
    String target = column.type() + " in " + table.name();
    if (table.replacesNull(column)
        && session
            .first(
                table.limitOne(
                    "SELECT 1 FROM " + staged + " WHERE " + column.stagedQuoted() + " IS NULL"))
            .isPresent()) {
      throw new ValueException(
              "NULL, in place of which " + table.name() + " would store a value of its own")
          .in(column.name(), "let the target column take NULL, or give a value in the SQL");
    }
    Optional<String> misfit;
    try {
      misfit = column.needsCast() ? table.findMisfit(staged, column) : Optional.empty();
    } catch (TidemarkException e) {
      if (e.problem().code() != Code.WRITE_FAILED) {
        throw e;
      }
      String reason = e.problem().what().substring(e.problem().what().indexOf(": "));
      throw new ValueException("a value that does not fit " + target + reason)
          .in(column.name(), fix)
          .because(e);
    }
    if (misfit.isPresent()) {
      throw ValueException.notA(misfit.get(), target).in(column.name(), fix);
    }
  }

  private long clear(List<TargetColumn> columns) {
    Load.Reload reload = load.reload();
    if (reload == null) {
      return load.empties() ? table.empty() : 0;
    }
    TargetColumn cursor =
        columns.stream()
            .filter(column -> column.staged().name().equals(reload.column()))
            .findFirst()
            .orElseThrow();
    return session.execute(
        "DELETE FROM " + table.name() + " WHERE " + table.within(cursor, reload.interval()));
  }

  private long insert(List<TargetColumn> columns, String filter) {
    String values = columns.stream().map(column -> column.offered(table)).collect(joining(", "));
    return session.execute(
        table.insert(columns, "SELECT " + values + " FROM " + staged + " s" + filter));
  }

  /** A trigger or a conflict clause can drop rows without an error. */
  private void requireAll(long inserted, long expected) {
    if (inserted != expected) {
      throw new TidemarkException(
          Code.WRITE_FAILED,
          table.name() + " took " + inserted + " of " + expected + " rows",
          null,
          "look for a trigger, rule or conflict clause on it that skips rows");
    }
  }
}
