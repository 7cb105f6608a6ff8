package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Updates rows that take over each other's unique values. Most databases check uniqueness after
 * each row, so they refuse a swap even though its result is valid.
 *
 * <p>Each unique value that changes is first <i>parked</i>: set to a spare value that no row needs.
 * Where constraints allow no spare value, the rows are deleted and inserted again, but only if no
 * trigger or foreign key acts on that. Other sessions see neither step.
 */
final class UniqueValueSwap {
  private static final String NUMBER = "s.tidemark_number";

  private final StageTransfer transfer;
  private final JdbcSession session;
  private final TargetTable table;
  private final TargetConstraints constraints;

  UniqueValueSwap(StageTransfer transfer) {
    this.transfer = transfer;
    session = transfer.session;
    table = transfer.table;
    constraints = table.constraints();
  }

  /**
   * Frees the unique values that an update needs, and then runs the update.
   *
   * @param update must write every matched row, even if the row seems unchanged
   */
  RowCounts around(Supplier<RowCounts> update) {
    List<TargetColumn> changed = changedUniqueColumns();
    if (changed.isEmpty()) {
      return update.get();
    }
    Set<String> referenced = constraints.referencedColumns();
    TidemarkException conflict = null;
    if (constraints.hasSavepoints()) {
      session.execute("SAVEPOINT tidemark_swap");
      boolean allParked = true;
      for (TargetColumn column : changed) {
        allParked &= park(column, referenced.contains(column.name()));
      }
      try {
        return update.get();
      } catch (TidemarkException e) {
        if (!WriteErrorAdvice.isUniqueViolation(table, e)) {
          throw e;
        }
        session.execute("ROLLBACK TO SAVEPOINT tidemark_swap");
        conflict = allParked ? e : noSpareValue(e);
      }
    }
    // A foreign key would not follow its value through a delete and an insert.
    boolean reinserted =
        changed.stream().noneMatch(column -> referenced.contains(column.name()))
            && transfer.reinsert(transfer.changesAny(changed));
    if (!reinserted && conflict != null) {
      throw conflict;
    }
    return update.get();
  }

  /**
   * Frees the unique values of the rows that will be deleted later in this transaction, as far as
   * the target accepts spare values. The arguments are those of {@link RowCountGuard#delete}.
   */
  void release(String source, String on, String condition) {
    long rows = transfer.writes.count(transfer.writes.matches(source, on, condition));
    if (rows == 0 || !constraints.hasSavepoints()) {
      return;
    }
    String keys = Strings.list(transfer.keys, TargetColumn::targetValue);
    String numbered =
        Strings.format(
            "(SELECT %s, row_number() OVER (ORDER BY %s) AS tidemark_number FROM %s)",
            keys, keys, transfer.writes.matches(source, on, condition));
    Set<String> unique = new HashSet<>(constraints.uniqueColumns());
    unique.removeAll(constraints.referencedColumns());
    for (TargetColumn column : transfer.compared()) {
      if (unique.contains(column.name()) && !transfer.keys.contains(column)) {
        assignSpare(column, numbered, transfer.sameMissingKey(), rows, false);
      }
    }
  }

  /** The unique columns that change in some row. */
  private List<TargetColumn> changedUniqueColumns() {
    Set<String> unique = constraints.uniqueColumns();
    // A unique generated column may be computed from any other column.
    boolean all = !Collections.disjoint(unique, constraints.generatedColumns());
    return transfer.compared().stream()
        .filter(column -> !transfer.keys.contains(column))
        .filter(column -> all || unique.contains(column.name()))
        .filter(column -> transfer.countMatches(transfer.changesAny(List.of(column))) > 0)
        .toList();
  }

  private boolean park(TargetColumn column, boolean isReferenced) {
    String changes = transfer.changesAny(List.of(column));
    String numbered =
        transfer
            .sql()
            .of(
                "(SELECT {}, row_number() OVER (ORDER BY s.{tag}) AS tidemark_number FROM {stage} s"
                    + " JOIN {target} t ON {sameKey} WHERE {})",
                Strings.list(transfer.keys, key -> "s." + key.stagedQuoted()),
                changes);
    return assignSpare(
        column, numbered, transfer.sameKey(), transfer.countMatches(changes), isReferenced);
  }

  /** Tries each kind of spare value in turn, and returns whether the target accepted one. */
  private boolean assignSpare(
      TargetColumn column, String numbered, String on, long rows, boolean isReferenced) {
    List<String> spares = new ArrayList<>(spareValues(column, rows));
    // ON UPDATE CASCADE would copy a NULL into the referring rows, and they would stay NULL.
    if (!isReferenced) {
      spares.add("NULL");
    }
    for (String spare : spares) {
      session.execute("SAVEPOINT tidemark_park");
      try {
        Map<String, String> values = Map.of(column.quoted(), spare);
        session.execute(table.assign(table.name(), values, numbered, on, StageTransfer.ALWAYS));
        return true;
      } catch (TidemarkException e) {
        if (e.problem().code() != ErrorCode.WRITE_FAILED) {
          throw e;
        }
        session.execute("ROLLBACK TO SAVEPOINT tidemark_park");
      }
    }
    return false;
  }

  private List<String> spareValues(TargetColumn column, long rows) {
    TypeKind kind = column.kindIn(table);
    if (TargetColumn.isText(column.type())) {
      // The first form contains the old value, to pass a CHECK. The others fit a narrow column.
      return List.of(
          "CONCAT('tidemark', " + NUMBER + ", " + column.targetValue() + ")",
          "CONCAT('~', " + NUMBER + ")",
          "CONCAT('', " + NUMBER + ")");
    }
    return switch (kind.family()) {
      case BIGINT, DECIMAL, DOUBLE -> spareNumbers(column, rows);
      // A flag is usually the condition of a partial unique index, and false takes the row out.
      case BOOLEAN -> List.of("false");
      default -> constraints.spareValues(kind, NUMBER);
    };
  }

  /** Returns SQL for unused numbers: above all values, in a gap between them, and below all. */
  private List<String> spareNumbers(TargetColumn column, long rows) {
    List<String> bases =
        session
            .rows(
                transfer
                    .sql()
                    .of(
                        """
                        SELECT max(v), min(CASE WHEN above > v + {} THEN v END), min(v)
                        FROM (SELECT v, lead(v) OVER (ORDER BY v) AS above FROM (
                          SELECT {} * 1.0 AS v FROM {target} t UNION ALL SELECT {} * 1.0 FROM {stage} s
                        ) used WHERE v IS NOT NULL) ordered\
                        """,
                        rows,
                        column.targetValue(),
                        column.stagedValue(table)))
            .get(0);
    List<String> spares = new ArrayList<>();
    for (int i = 0; i < bases.size(); i++) {
      if (ValueParser.isNumber(bases.get(i))) {
        String base = new BigDecimal(bases.get(i)).stripTrailingZeros().toPlainString();
        spares.add(base + (i < 2 ? " + " : " - ") + NUMBER);
      }
    }
    return spares;
  }

  private TidemarkException noSpareValue(TidemarkException conflict) {
    List<String> deferring = constraints.deferUniqueChecks();
    return new TidemarkException(
        ErrorCode.WRITE_FAILED,
        conflict.problem().what()
            + ". Rows seem to swap unique values, and the target's constraints leave no spare value"
            + " to swap them through",
        conflict.problem().place(),
        deferring.isEmpty()
            ? "let the target's column take NULL, or drop its unique index"
            : "have the table's owner run " + String.join("; ", deferring));
  }
}
