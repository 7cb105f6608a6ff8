package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.core.batch.ValueException;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.log.Change;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An opened stage and its target, and the steps that every strategy takes between the two. */
final class Transfer {
  static final String ALWAYS = "1 = 1";
  static final String KIND = Identifiers.quote(Change.KIND.name());
  static final String TIME = Identifiers.quote(Change.TIME.name());

  final TableShape shape;
  final Session session;
  final Table table;
  final Load load;
  final String staged;
  final List<TargetColumn> columns;
  final List<TargetColumn> keys;

  /** How many the stage has by now. */
  private long rows;

  Transfer(TableShape shape, String staged, List<TargetColumn> columns, long rows) {
    this.shape = shape;
    this.staged = staged;
    this.columns = columns;
    this.rows = rows;
    session = shape.session();
    table = shape.table();
    load = shape.load();
    keys =
        columns.stream().filter(column -> load.key().columns().contains(column.staged())).toList();
  }

  long rows() {
    return rows;
  }

  /** Notes that rows have left the stage, and returns their number. */
  long removed(long count) {
    rows -= count;
    return count;
  }

  StagedKeys stagedKeys() {
    Set<String> loose =
        keys.stream()
            .filter(key -> load.isOfLog() && table.isLoose(key))
            .map(key -> key.staged().name())
            .collect(toSet());
    return new StagedKeys(session, table, load, requireNonNull(load.merge()), staged, loose);
  }

  String sameKey() {
    return keys.stream().map(table::sameKey).collect(joining(" AND "));
  }

  /** The columns that an update writes. */
  List<TargetColumn> values() {
    return columns.stream()
        .filter(column -> !keys.contains(column) || table.isLoose(column))
        .toList();
  }

  /** Those of them in which a difference is a change. */
  List<TargetColumn> compared() {
    return values().stream().filter(column -> !shape.isAudit(column.staged())).toList();
  }

  /** A condition that a staged row is a delete. */
  String isDelete(String alias) {
    return load.isOfLog() ? alias + "." + KIND + " = " + Change.DELETE.code() : "1 = 0";
  }

  /** A condition that a staged row has values. */
  String isUpsert(String alias) {
    return load.isOfLog() ? alias + "." + KIND + " <> " + Change.DELETE.code() : ALWAYS;
  }

  /**
   * The names that statements about the two have in common. The stage is {@code s}, and the target
   * {@code t}.
   */
  SqlText sql() {
    return new SqlText(
        Map.of(
            "stage",
            staged,
            "target",
            table.name(),
            "tag",
            StagedKeys.TAG,
            "time",
            TIME,
            "kind",
            KIND,
            "keys",
            stagedKeys().keys(),
            "sameKey",
            sameKey(),
            "isDelete",
            isDelete("s"),
            "isUpsert",
            isUpsert("s")));
  }

  /** How many staged rows are deletes. */
  long deletes() {
    return load.isOfLog()
        ? session.number(sql().of("SELECT count(*) FROM {stage} s WHERE {isDelete}"))
        : 0;
  }

  boolean isTargetEmpty() {
    return session.first(table.limitOne("SELECT 1 FROM " + table.name())).isEmpty();
  }

  /**
   * The keys of the target's rows that meet {@code live}, and have no staged row that meets {@code
   * saves}.
   */
  String gone(String live, String saves) {
    return sql()
        .of(
            "(SELECT DISTINCT {} FROM {target} t LEFT JOIN {stage} s ON {sameKey} AND {} WHERE"
                + " s.{tag} IS NULL AND {})",
            keys.stream().map(TargetColumn::held).collect(joining(", ")),
            saves,
            live);
  }

  /** How a row of {@link #gone} finds its own in the target. */
  String sameGoneKey() {
    return keys.stream().map(key -> key.held() + " = s." + key.quoted()).collect(joining(" AND "));
  }

  /** Refuses a staged value that the target would change. */
  void requireFit() {
    columns.forEach(this::requireFit);
  }

  void requireFit(TargetColumn column) {
    String fix =
        "change the target column's type, set schema_policy: 'evolve' if a wider one would do, or"
            + " convert the value in the SQL";
    String target = column.type() + " in " + table.name();
    if (table.replacesNull(column)
        && session
            .first(
                table.limitOne(
                    "SELECT 1 FROM "
                        + staged
                        + " s WHERE "
                        + column.stagedQuoted()
                        + " IS NULL AND "
                        + isUpsert("s")))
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

  Counts append() {
    requireAll(insert(columns, staged + " s"), rows);
    return new Counts(rows, 0, 0, 0);
  }

  /** {@code from} is all that follows FROM. */
  long insert(List<TargetColumn> written, String from) {
    String values = written.stream().map(column -> column.offered(table)).collect(joining(", "));
    return session.execute(table.insert(written, "SELECT " + values + " FROM " + from));
  }

  /** A trigger or a conflict clause can drop rows without an error. */
  void requireAll(long inserted, long expected) {
    if (inserted != expected) {
      throw new TidemarkException(
          Code.WRITE_FAILED,
          table.name() + " took " + inserted + " of " + expected + " rows",
          null,
          "look for a trigger, rule or conflict clause on it that skips rows");
    }
  }
}
