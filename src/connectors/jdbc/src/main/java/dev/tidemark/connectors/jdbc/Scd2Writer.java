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
 * Adds a version to the target for each staged row that is a change, and ends the one before it.
 *
 * <p>The target is only ever joined with one staged row for each key, so that a key with many
 * versions costs their sum and not their product.
 */
final class Scd2Writer {
  private static final String TAG = StagedRowDeduplicator.TAG;
  private static final String TIME = StageTransfer.TIME;

  private final StageTransfer transfer;
  private final JdbcSession session;
  private final TargetTable table;
  private final SinkLoad.Tracking tracking;
  private final StagedRowDeduplicator keys;
  private final TargetColumn from;
  private final TargetColumn to;
  private final TargetColumn current;
  private final String isOpen;
  private final SqlTemplate sql;
  private boolean repeats;

  Scd2Writer(StageTransfer transfer) {
    this.transfer = transfer;
    session = transfer.session;
    table = transfer.table;
    tracking = requireNonNull(transfer.load.tracking());
    keys = transfer.stagedKeys();
    List<TargetColumn> own = transfer.shape.bookkeeping();
    from = own.get(0).from(ChangeKind.TIME.name());
    to = own.get(1).from("tidemark_until");
    current = own.get(2).from("tidemark_current");
    isOpen = to.held() + " IS NULL";
    sql =
        transfer
            .sql()
            .with("from", from.held())
            .with("to", to.held())
            .with("until", to.stagedQuoted());
  }

  RowCounts apply() {
    new NumericKeyNormalizer(transfer).unify();
    new StagedChangeResolver(transfer, keys).complete(isOpen);
    // Another spelling of a key is a repeat too.
    repeats = keys.check() || !keys.loose().isEmpty();
    long superseded = repeats ? transfer.removed(keys.keepBest(TIME)) : 0;
    transfer.requireFit();
    transfer.requireFit(from);
    long swept = tracking.sweeps() ? sweep() : 0;
    boolean hasLate = latestEdge().isPresent();
    if (hasLate) {
      String replayed = tracking.replays() ? " OR {time} < edge" : "";
      String tags = sql.of("SELECT {tag} FROM {} WHERE {until} IS NOT NULL" + replayed, late());
      superseded += transfer.removed(keys.remove(tags));
    }
    if (repeats) {
      removeEchoes();
    }
    removeUnchanged();
    if (hasLate) {
      latestEdge().ifPresent(this::postponeLate);
    }
    return addVersions()
        .plus(new RowCounts(0, 0, swept, transfer.load.hasLogChanges() ? 0 : superseded));
  }

  /** A value of the next or the previous row of the same key, which is NULL if there is none. */
  private String neighbour(String function, String column) {
    return repeats
        ? sql.of("{}({}) OVER (PARTITION BY {keys} ORDER BY {time})", function, column)
        : sql.of("NULLIF({}, {})", column, column);
  }

  /** The first staged row of each key. */
  private String firsts() {
    return repeats
        ? sql.of(
            "(SELECT * FROM (SELECT x.*, {} AS tidemark_before FROM {stage} x) y WHERE"
                + " tidemark_before IS NULL)",
            neighbour("lag", TAG))
        : transfer.staged;
  }

  private long sweep() {
    long at =
        timeOf(sql.of("SELECT max({from}) FROM {target} t"))
            .map(last -> Math.max(last + 1, tracking.micros()))
            .orElse(tracking.micros());
    String gone =
        transfer.gone(
            isOpen, sql.of("s.{time} <= {}", table.moment(tracking.micros(), from.stagedType())));
    return close(gone, transfer.sameGoneKey(), table.moment(at, to.type()));
  }

  private long close(String source, String on, String time) {
    Map<String, String> values =
        transfer.isGenerated(current)
            ? Map.of(to.quoted(), time)
            : Map.of(to.quoted(), time, current.quoted(), truth(false, current.type()));
    return transfer.writes.mark(values, source, on, isOpen);
  }

  private static String truth(boolean value, String type) {
    return type.matches("(?i)bool.*") ? Boolean.toString(value) : value ? "1" : "0";
  }

  /**
   * The staged rows that are dated no later than the last thing that happened to their key, its
   * {@code edge}.
   */
  private String late() {
    return sql.of(
        """
        (SELECT r.{tag}, r.{time}, r.{until}, e.edge
        FROM (SELECT {tag}, {time}, {} AS {until}, {} AS tidemark_first FROM {stage}) r
        JOIN (SELECT s.{tag}, max(coalesce({to}, {from})) AS edge
          FROM {stage} s JOIN {target} t ON {sameKey} WHERE {} GROUP BY s.{tag}) e
        ON e.{tag} = r.tidemark_first WHERE r.{time} <= e.edge) late\
        """,
        neighbour("lead", TIME),
        repeats ? sql.of("min({tag}) OVER (PARTITION BY {keys})") : TAG,
        repeats
            ? sql.of("s.{tag} IN (SELECT min({tag}) FROM {stage} GROUP BY {keys})")
            : StageTransfer.ALWAYS);
  }

  private Optional<Long> latestEdge() {
    return timeOf("SELECT max(edge) FROM " + late());
  }

  /**
   * A change that its own time would put before its key's last version is dated by the run, or else
   * just after that version.
   */
  private void postponeLate(long edge) {
    long at = transfer.load.hasLogChanges() ? edge + 1 : Math.max(edge + 1, tracking.micros());
    String time = table.moment(at, from.stagedType());
    String isLate = StagedRowDeduplicator.isAmong(sql.of("SELECT {tag} FROM {}", late()));
    session.execute(sql.of("UPDATE {stage} SET {time} = {} WHERE {}", time, isLate));
  }

  private Optional<Long> timeOf(String query) {
    return session.first(query).flatMap(DateTimes::parse).map(DateTimes.Parsed::micros);
  }

  /** Removes the rows that leave their key as the staged row before them did. */
  private void removeEchoes() {
    List<TargetColumn> alike = new ArrayList<>();
    StringBuilder asTarget =
        new StringBuilder(transfer.load.hasLogChanges() ? ", " + StageTransfer.KIND : "");
    for (TargetColumn column : transfer.compared()) {
      String type = column.stagedType();
      alike.add(new TargetColumn(column.staged(), type, column.name(), type));
      asTarget.append(", " + column.stagedQuoted() + " AS " + column.quoted());
    }
    transfer.removed(
        keys.remove(
            sql.of(
                """
                SELECT s.{tag} FROM (SELECT {tag}, {} AS tidemark_before FROM {stage}) p
                JOIN {stage} s ON s.{tag} = p.{tag}
                JOIN (SELECT {tag}{} FROM {stage}) t ON t.{tag} = p.tidemark_before
                WHERE ({isDelete} AND {}) OR ({isUpsert} AND {} AND {})\
                """,
                neighbour("lag", TAG),
                asTarget,
                transfer.isDelete("t"),
                transfer.isUpsert("t"),
                same(alike))));
  }

  /** Removes the rows that leave their key as the target has it. */
  private void removeUnchanged() {
    transfer.removed(
        keys.remove(
            sql.of(
                """
                SELECT s.{tag} FROM {} s LEFT JOIN {target} t ON {sameKey} AND {to} IS NULL
                WHERE ({isDelete} AND {from} IS NULL) OR ({isUpsert} AND {from} IS NOT NULL AND {})\
                """,
                firsts(),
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
        close(firsts(), transfer.sameKey(), to.from(ChangeKind.TIME.name()).offered(table));
    String versions =
        sql.of(
            """
            (SELECT y.*, CASE WHEN {until} IS NULL THEN {} ELSE {} END AS {}
            FROM (SELECT x.*, {} AS {until} FROM {stage} x) y) s WHERE {isUpsert}\
            """,
            truth(true, current.stagedType()),
            truth(false, current.stagedType()),
            current.stagedQuoted(),
            neighbour("lead", TIME));
    long deleted = transfer.deletes();
    long added = transfer.rows() - deleted;
    List<TargetColumn> columns = new ArrayList<>(transfer.columns);
    columns.addAll(List.of(from, to, current));
    transfer.writes.insertAll(transfer.writable(columns), versions, added);
    if (transfer.writes.isWary()) {
      transfer.requireKeys(added);
    }
    closed += repeats ? session.number(sql.of("SELECT count({until}) FROM {}", versions)) : 0;
    return new RowCounts(added - (closed - deleted), closed - deleted, deleted, 0);
  }
}
