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
 * A part of a table whose file is another than at the mark, and the evidence of why. VACUUM FULL,
 * CLUSTER and a move to another tablespace change no row. A TRUNCATE is in the log, unless the
 * publication hides partitions. A rewrite by ALTER TABLE is never in the log: it may compute new
 * values, or end a time in which the table was unlogged.
 *
 * <p>A rewrite replaces the TOAST table, and leaves no row from before the mark. Where there is no
 * TOAST table and no such row, the log must account for the rows that came and went.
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

  /**
   * The last transaction that changed the part's catalog row, as one that replaces its file does.
   */
  private final long catalogXid;

  private final @Nullable Long newToastXid;
  private final boolean keptToast;

  /**
   * A TRUNCATE forgets the estimate of rows, and removes rows that no statistic counts as deleted.
   */
  private final boolean hasEstimate;

  private final long netInserts;

  /** Null if an old row is there, or if the TOAST table tells all that is needed. */
  private final PartitionRowProbe.@Nullable Census census;

  /**
   * @param before null for a part that is new
   * @param alterations the transactions that have altered columns since the mark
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
    // A rewrite may have got its id before the mark.
    List<Long> suspects = Stream.concat(alterations.stream(), Stream.of(catalogXid)).toList();
    boolean isSettled =
        newToastXid != null
            || (keptToast && !hidesTruncate)
            || !rows.isReadable()
            || rows.hasOlderRow(requireNonNullElse(nextXid, catalogXid), suspects);
    census = isSettled ? null : rows.census();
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
    return census != null;
  }

  /** Whether the role may not see the evidence. */
  boolean isUnknown() {
    return !rows.isReadable() && !keptToast && newToastXid == null;
  }

  /** The transaction that rewrote the part, if one did. */
  long suspect() {
    if (newToastXid != null) {
      return newToastXid;
    }
    return census == null ? catalogXid : requireNonNullElse(census.oldestXid(), catalogXid);
  }

  /** The columns that {@link #suspect} added or altered. */
  Set<String> alteredColumns() {
    String xid = Long.toString(suspect());
    return columnXids.keySet().stream()
        .filter(column -> xid.equals(columnXids.get(column)))
        .collect(toSet());
  }

  /** Whether ALTER TABLE wrote all its rows anew. */
  boolean wasRewritten(WalActivityCounter log) {
    if (census == null || keptToast) {
      return newToastXid != null;
    }
    boolean hasRowsOfDdl =
        census.rows() > 0 && (suspect() == catalogXid || !alteredColumns().isEmpty());
    return census.rows() > log.rowsWritten()
        || (hadRows && !log.hasRemovals())
        || (hasRowsOfDdl && !log.wasTruncated() && !log.hasSeen(suspect()));
  }

  /** Whether a TRUNCATE that is not in the log may have removed rows that a sink has. */
  boolean mayHaveLostRows(WalActivityCounter log) {
    if (census == null) {
      return !rows.isReadable();
    }
    boolean looksTruncated = !hasEstimate || netInserts > census.rows();
    return hadRows ? looksTruncated || !log.hasRemovals() : looksTruncated && log.rowsWritten() > 0;
  }
}
