package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Leaves the target with the latest row of each key, less those that are deleted. */
final class TableMerger {
  private final StageTransfer transfer;
  private final RowCountGuard writes;
  private final TargetTable table;
  private final SinkLoad load;
  private final StagedRowDeduplicator keys;

  /** Null unless deletes are soft. */
  private final @Nullable TargetColumn deletedAt;

  private final String live;
  private final boolean swaps;

  /** With {@code swaps}, it takes the slower steps that let rows exchange unique values. */
  TableMerger(StageTransfer transfer, boolean swaps) {
    this.transfer = transfer;
    this.swaps = swaps;
    writes = transfer.writes;
    table = transfer.table;
    load = transfer.load;
    keys = transfer.stagedKeys();
    deletedAt =
        load.tracking() == null
            ? null
            : transfer.shape.bookkeeping().stream().findFirst().orElse(null);
    live = deletedAt == null ? StageTransfer.ALWAYS : deletedAt.held() + " IS NULL";
  }

  RowCounts apply() {
    long deleted = new NumericKeyNormalizer(transfer).unify();
    new StagedChangeResolver(transfer, keys).complete(live);
    long superseded = transfer.removed(load.hasLogChanges() ? settleChanges() : keys.settle());
    transfer.requireFit();
    long deletes = transfer.deletes();
    deleted += sweep();
    // A row that goes may hold a unique value that another takes. One that is only marked first
    // gets the values that it ended with, so it is marked early only if the target insists.
    long early = deletes > 0 && (deletedAt == null || swaps) ? applyDeletes() : 0;
    RowCounts counts =
        deletes == 0 && !writes.isWary() && transfer.isTargetEmpty()
            ? transfer.append()
            : upsert(deletes);
    long late = deletes > 0 && deletedAt != null ? applyDeletes() : 0;
    // A row that was marked early, and then again after it got its last values, counts once.
    deleted += early > 0 && late > 0 ? Math.min(early + late, deletes) : early + late;
    return counts.plus(new RowCounts(0, 0, deleted, load.hasLogChanges() ? 0 : superseded));
  }

  private long applyDeletes() {
    String isDelete = transfer.isDelete("s");
    if (deletedAt == null) {
      return writes.delete(transfer.keys, transfer.staged, transfer.sameKey(), isDelete);
    }
    Map<String, String> time =
        TargetColumn.offers(table, List.of(deletedAt.from(ChangeKind.TIME.name())));
    return writes.mark(time, transfer.staged, transfer.sameKey(), isDelete + " AND " + live);
  }

  /** Leaves each key's last change and, before a soft delete, its last values. */
  private long settleChanges() {
    if (!keys.check()) {
      return 0;
    }
    if (deletedAt == null) {
      return keys.keepBest("");
    }
    SqlTemplate sql = transfer.sql();
    return keys.keepBest(
            sql.of("CASE WHEN {kind} = {} THEN 1 ELSE 0 END", ChangeKind.DELETE.code()))
        + keys.remove(
            sql.of(
                """
                SELECT {tag} FROM (SELECT {tag}, {kind}, max({tag}) OVER (PARTITION BY {keys}) AS tidemark_last FROM {stage}) s
                WHERE {isDelete} AND {tag} < tidemark_last\
                """));
  }

  private long sweep() {
    SinkLoad.Tracking tracking = load.tracking();
    if (tracking == null || !tracking.sweeps()) {
      return 0;
    }
    String gone = transfer.gone(live, transfer.isUpsert("s"));
    if (deletedAt == null) {
      return writes.delete(transfer.keys, gone, transfer.sameGoneKey(), live);
    }
    String time = table.moment(tracking.micros(), deletedAt.type());
    return writes.mark(Map.of(deletedAt.quoted(), time), gone, transfer.sameGoneKey(), live);
  }

  private RowCounts upsert(long deletes) {
    if (keys.merge().keepsHigher()) {
      unstage(keys.isOutranked(transfer.columns));
    }
    Set<String> identityNames = table.rules().identityColumns();
    List<TargetColumn> identities =
        transfer.values().stream().filter(column -> identityNames.contains(column.name())).toList();
    boolean renumbers =
        !identities.isEmpty() && transfer.countMatches(transfer.changesAny(identities)) > 0;
    // A row that would stay as it is is not written, and so is not counted. Where rows are written
    // in several steps, that is decided before the first.
    boolean inSteps = swaps || renumbers;
    if (inSteps) {
      unstage(
          "CASE WHEN "
              + transfer.changesAny(transfer.compared())
              + " THEN 1 ELSE 0 END = 0 AND "
              + live);
    }
    Supplier<RowCounts> update =
        () -> {
          if (renumbers) {
            renumber(identities);
          }
          return update(identities, inSteps);
        };
    RowCounts counts = swaps ? new UniqueValueSwap(transfer).around(update) : update.get();
    long inserted = writes.insertNew(transfer.writable(transfer.columns), transfer.unmatched());
    long rows = transfer.rows() - deletes;
    if (writes.isWary() || inserted + counts.inserted() + counts.updated() < rows) {
      transfer.requireKeys(rows);
    }
    return counts.plus(new RowCounts(inserted, 0, 0, 0));
  }

  /** Removes the staged rows with values whose row in the target meets a condition. */
  private void unstage(String condition) {
    String rows = transfer.matches(transfer.isUpsert("s") + " AND " + condition);
    transfer.removed(keys.remove("SELECT s." + StagedRowDeduplicator.TAG + " FROM " + rows));
  }

  /** No update can change an identity column, but an insert can give it any value. */
  private void renumber(List<TargetColumn> identities) {
    Set<String> referenced = table.rules().referencedColumns();
    if (identities.stream().anyMatch(column -> referenced.contains(column.name()))
        || !transfer.reinsert(transfer.changesAny(identities))) {
      String names = Strings.join(" or ", identities, column -> Problem.quote(column.name()));
      String alter = "ALTER TABLE %s ALTER COLUMN %s SET GENERATED BY DEFAULT";
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          Strings.format(
              "the identity column %s would change in a row that %s has already",
              names, table.name()),
          "leave the column out of the SELECT, or have the table's owner run "
              + Strings.join(
                  "; ", identities, key -> Strings.format(alter, table.name(), key.quoted())));
    }
  }

  /** A soft-deleted row that returns counts as inserted. */
  private RowCounts update(List<TargetColumn> identities, boolean writesAll) {
    List<TargetColumn> values =
        transfer.values().stream().filter(column -> !identities.contains(column)).toList();
    String changes = transfer.changesAny(transfer.compared());
    String due = (writesAll ? transfer.isUpsert("s") : changes) + " AND " + live;
    long updated = 0;
    if (values.isEmpty()) {
      updated = writesAll ? transfer.countMatches(due) : 0;
    } else if (!transfer.compared().isEmpty()) {
      updated =
          writes.update(
              table.update(transfer.staged, values, transfer.sameKey(), due),
              transfer.matches(due),
              transfer.matches(changes + " AND " + live));
    }
    if (deletedAt == null) {
      return new RowCounts(0, updated, 0, 0);
    }
    Map<String, String> revived = TargetColumn.offers(table, values);
    revived.put(deletedAt.quoted(), "NULL");
    String returns = transfer.isUpsert("s") + " AND " + deletedAt.held() + " IS NOT NULL";
    long returned = writes.mark(revived, transfer.staged, transfer.sameKey(), returns);
    return new RowCounts(returned, updated, 0, 0);
  }
}
