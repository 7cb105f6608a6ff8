package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.log.ChangeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Publishes a stage into a history table (SCD type 2). Each staged change adds a version, and
 * closes the previous version of its key.
 *
 * <p>The target is joined with only one staged row for each key. The cost for a key is then the sum
 * of its staged and stored versions, and not their product.
 */
final class Scd2Writer {
  private static final String TAG = StagedRowDeduplicator.TAG;
  private static final String TIME = StageTransfer.TIME;

  private final StageTransfer transfer;
  private final JdbcSession session;
  private final TargetTable table;
  private final SinkLoad.Tracking tracking;
  private final StagedRowDeduplicator deduplicator;
  private final TargetColumn validFrom;
  private final TargetColumn validTo;
  private final TargetColumn isCurrent;
  private final String isOpen;
  private final SqlTemplate sql;
  private boolean keysRepeat;

  Scd2Writer(StageTransfer transfer) {
    this.transfer = transfer;
    session = transfer.session;
    table = transfer.table;
    tracking = requireNonNull(transfer.load.tracking());
    deduplicator = transfer.deduplicator();
    List<TargetColumn> own = transfer.schemaUpdater.trackingColumns();
    validFrom = own.get(0).withStagedName(ChangeKind.TIME.name());
    validTo = own.get(1).withStagedName("tidemark_until");
    isCurrent = own.get(2).withStagedName("tidemark_current");
    isOpen = validTo.targetValue() + " IS NULL";
    sql =
        transfer
            .sql()
            .with("from", validFrom.targetValue())
            .with("to", validTo.targetValue())
            .with("until", validTo.stagedQuoted());
  }

  RowCounts apply() {
    new NumericKeyNormalizer(transfer).normalize();
    new StagedChangeResolver(transfer, deduplicator).complete(isOpen);
    // Two spellings of a key also count as a repeated key.
    keysRepeat = deduplicator.checkKeys() || !deduplicator.loose().isEmpty();
    long superseded = keysRepeat ? transfer.removed(deduplicator.keepWinners(TIME)) : 0;
    transfer.requireFit();
    transfer.requireFit(validFrom);
    long swept = tracking.sweeps() ? closeMissingKeys() : 0;
    boolean hasLate = latestEdge().isPresent();
    if (hasLate) {
      String replayed = tracking.replays() ? " OR {time} < edge" : "";
      String tags = sql.of("SELECT {tag} FROM {} WHERE {until} IS NOT NULL" + replayed, lateRows());
      superseded += transfer.removed(deduplicator.remove(tags));
    }
    if (keysRepeat) {
      removeRepeatedValues();
    }
    removeUnchanged();
    if (hasLate) {
      latestEdge().ifPresent(this::postponeLate);
    }
    return addVersions()
        .plus(new RowCounts(0, 0, swept, transfer.load.hasLogChanges() ? 0 : superseded));
  }

  /** Returns SQL for a value of the next or previous staged row of the key, or NULL if none. */
  private String adjacentValue(String function, String column) {
    return keysRepeat
        ? sql.of("{}({}) OVER (PARTITION BY {keys} ORDER BY {time})", function, column)
        : sql.of("NULLIF({}, {})", column, column);
  }

  /** The first staged row of each key. */
  private String firstRows() {
    return keysRepeat
        ? sql.of(
            "(SELECT * FROM (SELECT x.*, {} AS tidemark_before FROM {stage} x) y WHERE"
                + " tidemark_before IS NULL)",
            adjacentValue("lag", TAG))
        : transfer.staged;
  }

  private long closeMissingKeys() {
    long at =
        timeOf(sql.of("SELECT max({from}) FROM {target} t"))
            .map(last -> Math.max(last + 1, tracking.micros()))
            .orElse(tracking.micros());
    String gone =
        transfer.missingKeys(
            isOpen,
            sql.of(
                "s.{time} <= {}", table.timestampSql(tracking.micros(), validFrom.stagedType())));
    return closeVersions(gone, transfer.sameMissingKey(), table.timestampSql(at, validTo.type()));
  }

  private long closeVersions(String source, String on, String time) {
    Map<String, String> values =
        transfer.isGenerated(isCurrent)
            ? Map.of(validTo.quoted(), time)
            : Map.of(
                validTo.quoted(),
                time,
                isCurrent.quoted(),
                booleanLiteral(false, isCurrent.type()));
    return transfer.writes.assign(values, source, on, isOpen);
  }

  private static String booleanLiteral(boolean value, String type) {
    return type.matches("(?i)bool.*") ? Boolean.toString(value) : value ? "1" : "0";
  }

  /**
   * Selects the staged rows that are not later than their key's {@code edge}, which is the last
   * time at which a version of that key began or ended.
   */
  private String lateRows() {
    return sql.of(
        """
        (SELECT r.{tag}, r.{time}, r.{until}, e.edge
        FROM (SELECT {tag}, {time}, {} AS {until}, {} AS tidemark_first FROM {stage}) r
        JOIN (SELECT s.{tag}, max(coalesce({to}, {from})) AS edge
          FROM {stage} s JOIN {target} t ON {sameKey} WHERE {} GROUP BY s.{tag}) e
        ON e.{tag} = r.tidemark_first WHERE r.{time} <= e.edge) late\
        """,
        adjacentValue("lead", TIME),
        keysRepeat ? sql.of("min({tag}) OVER (PARTITION BY {keys})") : TAG,
        keysRepeat
            ? sql.of("s.{tag} IN (SELECT min({tag}) FROM {stage} GROUP BY {keys})")
            : StageTransfer.ALWAYS);
  }

  private Optional<Long> latestEdge() {
    return timeOf("SELECT max(edge) FROM " + lateRows());
  }

  /**
   * Gives late changes a time after their key's last version: the time of the run if possible, or
   * else one microsecond after that version.
   */
  private void postponeLate(long edge) {
    long at = transfer.load.hasLogChanges() ? edge + 1 : Math.max(edge + 1, tracking.micros());
    String time = table.timestampSql(at, validFrom.stagedType());
    String isLate = StagedRowDeduplicator.isAmong(sql.of("SELECT {tag} FROM {}", lateRows()));
    session.execute(sql.of("UPDATE {stage} SET {time} = {} WHERE {}", time, isLate));
  }

  private Optional<Long> timeOf(String query) {
    return session.first(query).flatMap(DateTimes::parse).map(DateTimes.Parsed::micros);
  }

  /** Removes the staged rows that repeat the previous staged row of their key. */
  private void removeRepeatedValues() {
    List<TargetColumn> alike = new ArrayList<>();
    StringBuilder asTarget =
        new StringBuilder(transfer.load.hasLogChanges() ? ", " + StageTransfer.KIND : "");
    for (TargetColumn column : transfer.compared()) {
      String type = column.stagedType();
      alike.add(new TargetColumn(column.staged(), type, column.name(), type));
      asTarget.append(", " + column.stagedQuoted() + " AS " + column.quoted());
    }
    transfer.removed(
        deduplicator.remove(
            sql.of(
                """
                SELECT s.{tag} FROM (SELECT {tag}, {} AS tidemark_before FROM {stage}) p
                JOIN {stage} s ON s.{tag} = p.{tag}
                JOIN (SELECT {tag}{} FROM {stage}) t ON t.{tag} = p.tidemark_before
                WHERE ({isDelete} AND {}) OR ({isUpsert} AND {} AND {})\
                """,
                adjacentValue("lag", TAG),
                asTarget,
                transfer.isDelete("t"),
                transfer.isUpsert("t"),
                same(alike))));
  }

  /** Removes the staged rows that would not change the target's current version. */
  private void removeUnchanged() {
    transfer.removed(
        deduplicator.remove(
            sql.of(
                """
                SELECT s.{tag} FROM {} s LEFT JOIN {target} t ON {sameKey} AND {to} IS NULL
                WHERE ({isDelete} AND {from} IS NULL) OR ({isUpsert} AND {from} IS NOT NULL AND {})\
                """,
                firstRows(),
                same(transfer.compared()))));
  }

  private String same(List<TargetColumn> columns) {
    return columns.isEmpty()
        ? StageTransfer.ALWAYS
        : "CASE WHEN " + table.differs(columns) + " THEN 1 ELSE 0 END = 0";
  }

  private RowCounts addVersions() {
    if (transfer.rows() == 0) {
      return RowCounts.NONE;
    }
    long closed =
        closeVersions(
            firstRows(),
            transfer.sameKey(),
            validTo.withStagedName(ChangeKind.TIME.name()).stagedValue(table));
    String versions =
        sql.of(
            """
            (SELECT y.*, CASE WHEN {until} IS NULL THEN {} ELSE {} END AS {}
            FROM (SELECT x.*, {} AS {until} FROM {stage} x) y) s WHERE {isUpsert}\
            """,
            booleanLiteral(true, isCurrent.stagedType()),
            booleanLiteral(false, isCurrent.stagedType()),
            isCurrent.stagedQuoted(),
            adjacentValue("lead", TIME));
    long deleted = transfer.deletes();
    long added = transfer.rows() - deleted;
    List<TargetColumn> columns = new ArrayList<>(transfer.columns);
    columns.addAll(List.of(validFrom, validTo, isCurrent));
    transfer.writes.insertAll(transfer.writable(columns), versions, added);
    if (transfer.writes.mustVerify()) {
      transfer.requireKeys(added);
    }
    closed += keysRepeat ? session.number(sql.of("SELECT count({until}) FROM {}", versions)) : 0;
    return new RowCounts(added - (closed - deleted), closed - deleted, deleted, 0);
  }
}
