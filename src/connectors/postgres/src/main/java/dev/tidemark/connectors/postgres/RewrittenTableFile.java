package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects evidence about why a part's data file has changed since the checkpoint. VACUUM FULL,
 * CLUSTER and a move to another tablespace change no row. A TRUNCATE is in the log, unless the
 * publication hides partitions. A rewrite by ALTER TABLE is never in the log: it may compute new
 * values, or end a period in which the table was unlogged.
 *
 * <p>A rewrite replaces the TOAST table, and leaves no row older than the checkpoint. If there is
 * no TOAST table and no such row, the log must account for the rows that were added and removed.
 */
final class RewrittenTableFile {
  private static final String CATALOG =
      """
      SELECT xmin, (SELECT xmin FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = reltoastrelid LIMIT 1),
        (reltuples >= 0)::text, pg_stat_get_tuples_inserted(oid) - pg_stat_get_tuples_deleted(oid)
      FROM pg_class WHERE oid =
      """;

  private final TableCheckpoint.Part part;
  private final PartitionRowProbe rows;
  private final boolean hadRows;

  /** By name, the transaction that last altered each column of the part. */
  private final Map<String, String> columnXids;

  /** The last transaction that changed the part's catalog row. Replacing the file does that. */
  private final long catalogXid;

  private final @Nullable Long newToastXid;
  private final boolean keptToast;

  /** A TRUNCATE resets the row estimate, and the statistics do not count its rows as deleted. */
  private final boolean hasEstimate;

  private final long netInserts;

  /** Null if an old row still exists, or if the TOAST table is enough evidence. */
  private final PartitionRowProbe.@Nullable RowSummary summary;

  /**
   * @param before null for a part that is new
   * @param alterations the transactions that have altered columns since the checkpoint
   * @param hidesTruncate whether a TRUNCATE of this part alone would be missing from the log
   */
  RewrittenTableFile(
      CapturedTable table,
      TableCheckpoint.@Nullable Part before,
      TableCheckpoint.Part part,
      @Nullable Long nextXid,
      Set<Long> alterations,
      boolean hidesTruncate) {
    this.part = part;
    JdbcSession session = table.session();
    rows = new PartitionRowProbe(table, part.oid());
    hadRows = before != null && requireNonNullElse(before.hadRows(), hidesTruncate);
    List<String> catalog = session.rows(CATALOG + part.oid()).get(0);
    catalogXid = Long.parseLong(catalog.get(0));
    hasEstimate = catalog.get(2).equals("true");
    netInserts = Long.parseLong(catalog.get(3));
    columnXids =
        session.pairs(
            "SELECT attname, xmin FROM pg_attribute WHERE attnum > 0 AND attrelid = " + part.oid());
    long oldToast = before == null ? 0 : requireNonNullElse(before.toast(), 0L);
    keptToast = oldToast != 0 && oldToast == requireNonNull(part.toast());
    newToastXid =
        oldToast == 0 || keptToast || catalog.get(1).isEmpty()
            ? null
            : Long.valueOf(catalog.get(1));
    // A rewrite may have received its transaction id before the checkpoint.
    List<Long> suspects = Stream.concat(alterations.stream(), Stream.of(catalogXid)).toList();
    boolean isSettled =
        newToastXid != null
            || (keptToast && !hidesTruncate)
            || !rows.isReadable()
            || rows.hasOlderRow(requireNonNullElse(nextXid, catalogXid), suspects);
    summary = isSettled ? null : rows.summarize();
  }

  TableCheckpoint.Part part() {
    return part;
  }

  String name() {
    return rows.name();
  }

  long catalogXid() {
    return catalogXid;
  }

  /** Whether only the log can tell what happened. */
  boolean dependsOnLog() {
    return summary != null;
  }

  /** Whether the role lacks the privileges to see the evidence. */
  boolean isUnknown() {
    return !rows.isReadable() && !keptToast && newToastXid == null;
  }

  /** The transaction that rewrote the part, if one did. */
  long rewriteXid() {
    if (newToastXid != null) {
      return newToastXid;
    }
    return summary == null ? catalogXid : requireNonNullElse(summary.oldestXid(), catalogXid);
  }

  /** The columns that {@link #rewriteXid} added or altered. */
  Set<String> alteredColumns() {
    String xid = Long.toString(rewriteXid());
    return columnXids.keySet().stream()
        .filter(column -> xid.equals(columnXids.get(column)))
        .collect(toSet());
  }

  /** Whether ALTER TABLE rewrote all rows of the part. */
  boolean wasRewritten(WalActivityCounter activity) {
    if (summary == null || keptToast) {
      return newToastXid != null;
    }
    boolean hasRowsOfDdl =
        summary.rows() > 0 && (rewriteXid() == catalogXid || !alteredColumns().isEmpty());
    return summary.rows() > activity.rowsWritten()
        || (hadRows && !activity.hasRemovals())
        || (hasRowsOfDdl && !activity.wasTruncated() && !activity.hasSeen(rewriteXid()));
  }

  /** Whether a TRUNCATE that is not in the log may have removed rows that a sink has. */
  boolean mayHaveLostRows(WalActivityCounter activity) {
    if (summary == null) {
      return !rows.isReadable();
    }
    boolean looksTruncated = !hasEstimate || netInserts > summary.rows();
    return hadRows
        ? looksTruncated || !activity.hasRemovals()
        : looksTruncated && activity.rowsWritten() > 0;
  }
}
