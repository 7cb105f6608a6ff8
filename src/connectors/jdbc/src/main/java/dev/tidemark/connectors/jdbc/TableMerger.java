package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.CommitGroup;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Merges a stage into its target: applies the deletes, and keeps the latest row of each key. */
final class TableMerger {
  private final StageTransfer transfer;
  private final RowCountGuard writes;
  private final TargetTable table;
  private final SinkLoad load;
  private final StagedRowDeduplicator deduplicator;

  /** Null unless deletes are soft. */
  private final @Nullable TargetColumn deletedAt;

  private final String live;
  private final boolean swaps;

  /**
   * Whether the rows that the stage lacks are still to be deleted, so that it must keep all its
   * rows.
   */
  private boolean sweepsLater;

  /** With {@code swaps}, the merge uses the slower {@link UniqueValueSwap}. */
  TableMerger(StageTransfer transfer, boolean swaps) {
    this.transfer = transfer;
    this.swaps = swaps;
    writes = transfer.writes;
    table = transfer.table;
    load = transfer.load;
    deduplicator = transfer.deduplicator();
    deletedAt =
        load.tracking() == null
            ? null
            : transfer.schemaUpdater.trackingColumns().stream().findFirst().orElse(null);
    live = deletedAt == null ? StageTransfer.ALWAYS : deletedAt.targetValue() + " IS NULL";
  }

  /** Makes the stage ready to merge, and returns what that has changed. */
  private RowCounts prepareStage() {
    long deleted = new NumericKeyNormalizer(transfer).normalize();
    new StagedChangeResolver(transfer, deduplicator).complete(live);
    long superseded =
        transfer.removed(load.hasLogChanges() ? keepLastChanges() : deduplicator.deduplicate());
    transfer.requireFit();
    return new RowCounts(0, 0, deleted, load.hasLogChanges() ? 0 : superseded);
  }

  /**
   * Inserts and updates now, for a table that others refer to. The result deletes the rows that are
   * gone, once their children have been moved or deleted, and returns all the counts.
   */
  Supplier<RowCounts> applyUpserts() {
    if (deletedAt != null) {
      RowCounts all = apply();
      return () -> all;
    }
    RowCounts prepared = prepareStage();
    long deletes = transfer.deletes();
    sweepsLater = sweeps();
    if (swaps) {
      UniqueValueSwap swap = new UniqueValueSwap(transfer);
      swap.release(transfer.staged, transfer.sameKey(), transfer.isDelete("s"));
      if (sweeps()) {
        swap.release(
            transfer.missingKeys(live, transfer.isUpsert("s")), transfer.sameMissingKey(), live);
      }
    }
    RowCounts written = insertAndUpdate(deletes).plus(prepared);
    return () ->
        written.plus(
            new RowCounts(0, 0, deleteMissingKeys() + (deletes > 0 ? applyLateDeletes() : 0), 0));
  }

  /**
   * Two staged keys can be one key in the target's type, as in citext. A row that was just written
   * then stays.
   */
  private long applyLateDeletes() {
    if (transfer.keys.stream().noneMatch(TargetColumn::needsCast)) {
      return applyDeletes();
    }
    String isGone =
        transfer
            .sql()
            .of(
                "{isDelete} AND NOT EXISTS (SELECT 1 FROM {stage} s WHERE {sameKey} AND"
                    + " {isUpsert})");
    return writes.delete(transfer.keys, transfer.staged, transfer.sameKey(), isGone);
  }

  private RowCounts insertAndUpdate(long deletes) {
    return deletes == 0 && !writes.mustVerify() && transfer.isTargetEmpty()
        ? transfer.append()
        : upsert(deletes);
  }

  private boolean sweeps() {
    return load.tracking() != null && load.tracking().sweeps();
  }

  RowCounts apply() {
    RowCounts prepared = prepareStage();
    long deletes = transfer.deletes();
    long deleted = deleteMissingKeys();
    // Hard deletes come first, because another row may take over a deleted row's unique value. A
    // soft-deleted row must first get its last values, so it is marked early only for a swap.
    long early = deletes > 0 && (deletedAt == null || swaps) ? applyDeletes() : 0;
    RowCounts counts = insertAndUpdate(deletes);
    long late = deletes > 0 && deletedAt != null ? applyDeletes() : 0;
    // A row that was marked early, and then again after it got its last values, counts once.
    deleted += early > 0 && late > 0 ? Math.min(early + late, deletes) : early + late;
    return counts.plus(prepared).plus(new RowCounts(0, 0, deleted, 0));
  }

  private long applyDeletes() {
    String isDelete = transfer.isDelete("s");
    if (deletedAt == null) {
      return writes.delete(transfer.keys, transfer.staged, transfer.sameKey(), isDelete);
    }
    Map<String, String> time =
        TargetColumn.stagedValues(table, List.of(deletedAt.withStagedName(ChangeKind.TIME.name())));
    return writes.assign(time, transfer.staged, transfer.sameKey(), isDelete + " AND " + live);
  }

  /** Keeps each key's last change and, before a soft delete, also its last values. */
  private long keepLastChanges() {
    if (!deduplicator.checkKeys()) {
      return 0;
    }
    if (deletedAt == null) {
      return deduplicator.keepWinners("");
    }
    SqlTemplate sql = transfer.sql();
    return deduplicator.keepWinners(
            sql.of("CASE WHEN {kind} = {} THEN 1 ELSE 0 END", ChangeKind.DELETE.code()))
        + deduplicator.remove(
            sql.of(
                """
                SELECT {tag} FROM (SELECT {tag}, {kind}, max({tag}) OVER (PARTITION BY {keys}) AS tidemark_last FROM {stage}) s
                WHERE {isDelete} AND {tag} < tidemark_last\
                """));
  }

  private long deleteMissingKeys() {
    SinkLoad.Tracking tracking = load.tracking();
    if (tracking == null || !tracking.sweeps()) {
      return 0;
    }
    String missing = transfer.missingKeys(live, transfer.isUpsert("s"));
    if (deletedAt == null) {
      return writes.delete(transfer.keys, missing, transfer.sameMissingKey(), live);
    }
    String time = table.timestampSql(tracking.micros(), deletedAt.type());
    return writes.assign(
        Map.of(deletedAt.quoted(), time), missing, transfer.sameMissingKey(), live);
  }

  private RowCounts upsert(long deletes) {
    if (deduplicator.merge().keepsHigher()) {
      unstage(deduplicator.isTargetNewer(transfer.columns));
    }
    Set<String> identityNames = table.constraints().identityColumns();
    List<TargetColumn> identities =
        transfer.values().stream().filter(column -> identityNames.contains(column.name())).toList();
    boolean renumbers =
        !identities.isEmpty() && transfer.countMatches(transfer.changesAny(identities)) > 0;
    // An unchanged row is neither written nor counted. If rows are written in several steps, the
    // unchanged rows must be found before the first step.
    boolean inSteps = swaps || renumbers;
    long changed =
        inSteps && sweepsLater
            ? transfer.countMatches(transfer.changesAny(transfer.compared()))
            : -1;
    if (inSteps && !sweepsLater) {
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
    // In a table that refers to itself, an updated row may refer to a new one.
    boolean insertsFirst =
        !inSteps
            && transfer
                .schemaUpdater
                .write()
                .commitGroup()
                .filter(CommitGroup::hasCycle)
                .isPresent();
    long inserted = insertsFirst ? insertNewKeys() : 0;
    Optional<RisingKeys> rising =
        inSteps || insertsFirst || deletedAt != null ? Optional.empty() : RisingKeys.find(transfer);
    RowCounts counts = swaps ? new UniqueValueSwap(transfer).around(update) : update.get();
    counts = changed < 0 ? counts : new RowCounts(0, changed, 0, 0);
    long rows = transfer.rows() - deletes;
    if (rising.isPresent() && counts.updated() + rising.get().rows() == rows) {
      // Every other row has been updated, so no join is needed to find the new keys.
      inserted = rising.get().insert();
    } else if (!insertsFirst) {
      inserted = insertNewKeys();
    }
    if (writes.mustVerify() || inserted + counts.inserted() + counts.updated() < rows) {
      transfer.requireKeys(rows);
    }
    return counts.plus(new RowCounts(inserted, 0, 0, 0));
  }

  private long insertNewKeys() {
    return writes.insertNew(transfer.writable(transfer.columns), transfer.unmatched());
  }

  /** Removes the staged upserts whose target row meets a condition. */
  private void unstage(String condition) {
    String rows = transfer.matches(transfer.isUpsert("s") + " AND " + condition);
    transfer.removed(
        deduplicator.remove("SELECT s." + StagedRowDeduplicator.TAG + " FROM " + rows));
  }

  /** No update can change an identity column, but an insert can give it any value. */
  private void renumber(List<TargetColumn> identities) {
    Set<String> referenced = table.constraints().referencedColumns();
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
    Map<String, String> revived = TargetColumn.stagedValues(table, values);
    revived.put(deletedAt.quoted(), "NULL");
    String returns = transfer.isUpsert("s") + " AND " + deletedAt.targetValue() + " IS NOT NULL";
    long returned = writes.assign(revived, transfer.staged, transfer.sameKey(), returns);
    return new RowCounts(returned, updated, 0, 0);
  }
}
