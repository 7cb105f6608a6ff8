package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.TargetConstraints.Interference;
import dev.tidemark.connectors.jdbc.TargetConstraints.Reinsertion;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Holds an opened stage and its target, and provides the steps that all write strategies share. */
final class StageTransfer {
  static final String ALWAYS = "1 = 1";
  static final String KIND = Identifiers.quote(ChangeKind.KIND.name());
  static final String TIME = Identifiers.quote(ChangeKind.TIME.name());

  private static final long MIN_LARGE_ROWS = 10_000;

  final TargetSchemaUpdater schemaUpdater;
  final JdbcSession session;
  final TargetTable table;
  final SinkLoad load;
  final String staged;
  final List<TargetColumn> columns;
  final List<TargetColumn> keys;
  final RowCountGuard writes;

  /** The columns that the target computes. */
  private final Set<String> generated;

  /** The number of rows that are still in the stage. */
  private long rows;

  private boolean wasCounted;

  StageTransfer(
      TargetSchemaUpdater schemaUpdater, String staged, List<TargetColumn> columns, long rows) {
    this.schemaUpdater = schemaUpdater;
    this.staged = staged;
    this.columns = columns;
    this.rows = rows;
    session = schemaUpdater.session();
    table = schemaUpdater.table();
    load = schemaUpdater.load();
    keys =
        columns.stream().filter(column -> load.key().columns().contains(column.staged())).toList();
    generated = table.constraints().generatedColumns();
    Interference interference = table.constraints().interference();
    // The target may compute a different value for a generated key, just as a trigger could.
    if (interference == Interference.NONE && keys.stream().anyMatch(this::isGenerated)) {
      interference = Interference.TRIGGERS;
    }
    writes = new RowCountGuard(session, table, interference);
  }

  boolean isGenerated(TargetColumn column) {
    return generated.contains(column.name());
  }

  /** Returns the given columns, without the generated columns. */
  List<TargetColumn> writable(List<TargetColumn> subset) {
    return subset.stream().filter(column -> !isGenerated(column)).toList();
  }

  long rows() {
    return rows;
  }

  /** Records that rows were removed from the stage, and returns their number. */
  long removed(long count) {
    rows -= count;
    return count;
  }

  StagedRowDeduplicator deduplicator() {
    Set<String> loose =
        keys.stream()
            .filter(key -> load.hasLogChanges() && table.matchesLoosely(key))
            .map(key -> key.staged().name())
            .collect(toSet());
    return new StagedRowDeduplicator(
        session, table, load, requireNonNull(load.merge()), staged, loose);
  }

  /** Whether the statement that read the stage has also shown that its row count is right. */
  boolean wasCounted() {
    return wasCounted;
  }

  /** Whether the extra queries that find a faster way to merge cost less than they can save. */
  boolean isLarge() {
    return rows >= MIN_LARGE_ROWS;
  }

  boolean hasMergeKeyAsPrimaryKey() {
    Set<String> names = keys.stream().map(TargetColumn::name).collect(toSet());
    return names.equals(table.constraints().enforcedPrimaryKey());
  }

  /** The first column of the key, if it is an integer in both the stage and the target. */
  Optional<TargetColumn> leadingIntegerKey() {
    Column first = load.key().get(0);
    return keys.stream()
        .filter(key -> key.staged().equals(first))
        .filter(
            key ->
                TargetColumn.stagedKind(first, table).isInteger() && key.kindIn(table).isInteger())
        .findFirst();
  }

  String sameKey() {
    return Strings.join(" AND ", keys, table::sameKey);
  }

  /** The columns that an update writes. */
  List<TargetColumn> values() {
    return writable(columns).stream()
        .filter(column -> !keys.contains(column) || table.matchesLoosely(column))
        .toList();
  }

  /** Returns the updated columns in which a different value counts as a change. */
  List<TargetColumn> compared() {
    return values().stream().filter(column -> !schemaUpdater.isAudit(column.staged())).toList();
  }

  /** Returns the condition that a staged row is a delete. */
  String isDelete(String alias) {
    return load.hasLogChanges() ? alias + "." + KIND + " = " + ChangeKind.DELETE.code() : "1 = 0";
  }

  /** Returns the condition that a staged row is not a delete. */
  String isUpsert(String alias) {
    return load.hasLogChanges() ? alias + "." + KIND + " <> " + ChangeKind.DELETE.code() : ALWAYS;
  }

  /**
   * Returns a template with the common names. The stage is {@code s} and the target is {@code t}.
   */
  SqlTemplate sql() {
    return SqlTemplate.PLAIN
        .with("stage", staged)
        .with("target", table.name())
        .with("tag", StagedRowDeduplicator.TAG)
        .with("time", TIME)
        .with("kind", KIND)
        .with("keys", deduplicator().keys())
        .with("sameKey", sameKey())
        .with("isDelete", isDelete("s"))
        .with("isUpsert", isUpsert("s"));
  }

  /** How many staged rows are deletes. */
  long deletes() {
    return load.hasLogChanges()
        ? session.number(sql().of("SELECT count(*) FROM {stage} s WHERE {isDelete}"))
        : 0;
  }

  boolean isTargetEmpty() {
    return !session.hasRows(table.limitOne("SELECT 1 FROM " + table.name()));
  }

  /**
   * Selects the keys of the target rows that meet {@code live} and have no staged row that meets
   * {@code isPresent}.
   */
  String missingKeys(String live, String isPresent) {
    return sql()
        .of(
            "(SELECT DISTINCT {} FROM {target} t LEFT JOIN {stage} s ON {sameKey} AND {} WHERE"
                + " s.{tag} IS NULL AND {})",
            Strings.list(keys, TargetColumn::targetValue),
            isPresent,
            live);
  }

  /** Returns the condition that joins {@link #missingKeys} to the target. */
  String sameMissingKey() {
    return Strings.join(" AND ", keys, key -> key.targetValue() + " = s." + key.quoted());
  }

  /** Refuses a staged value that the target would change. */
  void requireFit() {
    columns.stream()
        .filter(column -> !isGenerated(column) || keys.contains(column))
        .forEach(this::requireFit);
  }

  void requireFit(TargetColumn column) {
    String target = column.type() + " in " + table.name();
    String nulls = staged + " s WHERE " + column.stagedQuoted() + " IS NULL AND " + isUpsert("s");
    if (table.replacesNull(column) && session.hasRows(table.limitOne("SELECT 1 FROM " + nulls))) {
      throw new ValueException(
              "NULL, in place of which " + table.name() + " would store a value of its own")
          .in(column.name(), "let the target column take NULL, or give a value in the SQL");
    }
    if (!column.needsCast()) {
      return;
    }
    Optional<String> misfit;
    try {
      misfit = table.findAlteredValue(staged, column);
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.WRITE_FAILED) {
        throw e;
      }
      String reason = e.problem().what().substring(e.problem().what().indexOf(": "));
      throw new ValueMismatchException(
          column, new ValueException("a value that does not fit " + target + reason), e);
    }
    if (misfit.isPresent()) {
      throw new ValueMismatchException(column, ValueException.notA(misfit.get(), target), null);
    }
  }

  RowCounts append() {
    writes.insertAll(writable(columns), staged + " s", rows);
    wasCounted = !writes.mustVerify();
    return new RowCounts(rows, 0, 0, 0);
  }

  /** Returns the FROM text for the staged rows that match a target row. */
  String matches(String condition) {
    return writes.matches(staged, sameKey(), condition);
  }

  long countMatches(String condition) {
    return writes.count(matches(condition));
  }

  /** Returns the FROM text for the staged upserts that match no target row. */
  String unmatched() {
    return Strings.format(
        "%s s%s AND %s", staged, table.unmatched(sameKey(), keys.get(0).quoted()), isUpsert("s"));
  }

  /** Fails unless the target has the keys of all the {@code expected} staged upserts. */
  void requireKeys(long expected) {
    writes.requireAll(expected - writes.count(unmatched()), expected);
  }

  /**
   * Deletes the matched rows that meet a condition, and inserts them again with their new values.
   * Columns that only the target has keep their values.
   *
   * @return false, with nothing changed, if a trigger or a foreign key makes this unsafe
   */
  boolean reinsert(String condition) {
    Map<String, String> offered = TargetColumn.stagedValues(table, values());
    List<TargetColumn> all = new ArrayList<>();
    table
        .columnsOf(table.simpleName())
        .forEach(
            (name, type) ->
                all.add(new TargetColumn(Column.of(name, DataType.TEXT), type, name, type)));
    List<TargetColumn> written = writable(all);
    String values =
        Strings.list(
            written,
            each ->
                offered.getOrDefault(each.quoted(), each.targetValue()) + " AS " + each.quoted());
    String delete = table.delete(keys, staged, sameKey(), condition);
    Reinsertion reinsertion =
        new Reinsertion(values, matches(condition), delete, query -> table.insert(written, query));
    List<String> statements = table.constraints().reinsert(reinsertion);
    statements.forEach(session::execute);
    return !statements.isEmpty();
  }

  /** Returns the condition that a staged row gives any of these columns a different value. */
  String changesAny(List<TargetColumn> subset) {
    return subset.isEmpty() ? "1 = 0" : "(" + table.differs(subset) + ") AND " + isUpsert("s");
  }

  /** Sets one column of the stage from a subquery that has the tag and that column. */
  void updateStage(TargetColumn column, String subquery) {
    Map<String, String> value = Map.of(column.stagedQuoted(), "s." + column.stagedQuoted());
    session.execute(table.assign(staged, value, subquery, sql().of("t.{tag} = s.{tag}"), ALWAYS));
  }
}
