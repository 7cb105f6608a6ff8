package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.log.Change;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Leaves the target with the latest row of each key, less those that are deleted. */
final class Merger {
  private final Transfer transfer;
  private final Session session;
  private final Table table;
  private final Load load;
  private final StagedKeys keys;

  /** Null unless deletes are soft. */
  private final @Nullable TargetColumn deletedAt;

  private final String live;

  Merger(Transfer transfer) {
    this.transfer = transfer;
    session = transfer.session;
    table = transfer.table;
    load = transfer.load;
    keys = transfer.stagedKeys();
    deletedAt =
        load.tracking() == null
            ? null
            : transfer.shape.bookkeeping().stream().findFirst().orElse(null);
    live = deletedAt == null ? Transfer.ALWAYS : deletedAt.held() + " IS NULL";
  }

  Counts apply() {
    new StagedChanges(transfer, keys).complete(live);
    long superseded = transfer.removed(load.isOfLog() ? settleChanges() : keys.settle());
    transfer.requireFit();
    long deletes = transfer.deletes();
    long deleted = sweep();
    // A row that goes may hold a unique value that another takes. One that is only marked first
    // gets the values that it ended with.
    if (deletes > 0 && deletedAt == null) {
      deleted +=
          session.execute(
              table.delete(
                  transfer.keys, transfer.staged, transfer.sameKey(), transfer.isDelete("s")));
    }
    Counts counts =
        deletes == 0 && transfer.isTargetEmpty()
            ? transfer.append()
            : upsert(transfer.rows() - deletes);
    if (deletes > 0 && deletedAt != null) {
      deleted +=
          session.execute(
              table.update(
                  transfer.staged,
                  List.of(deletedAt.from(Change.TIME.name())),
                  transfer.sameKey(),
                  transfer.isDelete("s") + " AND " + live));
    }
    return counts.plus(new Counts(0, 0, deleted, load.isOfLog() ? 0 : superseded));
  }

  /** Leaves each key's last change and, before a soft delete, its last values. */
  private long settleChanges() {
    if (!keys.check()) {
      return 0;
    }
    if (deletedAt == null) {
      return keys.keepBest("");
    }
    SqlText sql = transfer.sql();
    return keys.keepBest(sql.of("CASE WHEN {kind} = {} THEN 1 ELSE 0 END", Change.DELETE.code()))
        + keys.remove(
            sql.of(
                """
                SELECT {tag} FROM (SELECT {tag}, {kind}, max({tag}) OVER (PARTITION BY {keys}) AS tidemark_last FROM {stage}) s
                WHERE {isDelete} AND {tag} < tidemark_last\
                """));
  }

  private long sweep() {
    Load.Tracking tracking = load.tracking();
    if (tracking == null || !tracking.sweeps()) {
      return 0;
    }
    String gone = transfer.gone(live, transfer.isUpsert("s"));
    return session.execute(
        deletedAt == null
            ? table.delete(transfer.keys, gone, transfer.sameGoneKey(), live)
            : table.assign(
                table.name(),
                Map.of(deletedAt.quoted(), table.moment(tracking.micros(), deletedAt.type())),
                gone,
                transfer.sameGoneKey(),
                live));
  }

  private Counts upsert(long rows) {
    String sameKey = transfer.sameKey();
    String wanted =
        transfer.isUpsert("s")
            + (keys.merge().keepsHigher() ? " AND " + keys.isNotOutranked(transfer.columns) : "");
    long returned = 0;
    if (deletedAt != null) {
      Map<String, String> values = TargetColumn.offers(table, transfer.values());
      values.put(deletedAt.quoted(), "NULL");
      returned =
          session.execute(
              table.assign(
                  table.name(),
                  values,
                  transfer.staged,
                  sameKey,
                  wanted + " AND " + deletedAt.held() + " IS NOT NULL"));
    }
    // A row that would stay as it is is not written, and so is not counted.
    List<TargetColumn> compared = transfer.compared();
    long updated =
        compared.isEmpty()
            ? 0
            : session.execute(
                table.update(
                    transfer.staged,
                    transfer.values(),
                    sameKey,
                    "(" + table.differs(compared) + ") AND " + wanted));
    String unmatched =
        transfer.staged
            + " s"
            + table.unmatched(sameKey, transfer.keys.get(0).quoted())
            + " AND "
            + transfer.isUpsert("s");
    long inserted = transfer.insert(transfer.columns, unmatched);
    if (inserted + returned + updated < rows) {
      transfer.requireAll(rows - session.number("SELECT count(*) FROM " + unmatched), rows);
    }
    return new Counts(inserted + returned, updated, 0, 0);
  }
}
