package dev.tidemark.connectors.jdbc;

import dev.tidemark.connectors.jdbc.TargetConstraints.Interference;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Map;

/**
 * Runs the statements that change a target, and fails if a trigger, a rule or a policy kept a row
 * from changing. For a target that has none of those, no extra query is run.
 */
record RowCountGuard(JdbcSession session, TargetTable table, Interference interference) {

  /** Whether the target may do something other than what a statement says. */
  boolean mustVerify() {
    return interference != Interference.NONE;
  }

  /** Returns the FROM text for the target rows that match {@code source} and meet a condition. */
  String matches(String source, String on, String condition) {
    return source + " s JOIN " + table.name() + " t ON " + on + " WHERE " + condition;
  }

  long count(String from) {
    return session.number("SELECT count(*) FROM " + from);
  }

  long delete(List<TargetColumn> keys, String source, String on, String condition) {
    return executeAndVerify(
        table.delete(keys, source, on, condition), matches(source, on, condition));
  }

  /** Updates the matching rows. The new values must make the condition false. */
  long assign(Map<String, String> values, String source, String on, String condition) {
    return executeAndVerify(
        table.assign(table.name(), values, source, on, condition), matches(source, on, condition));
  }

  private long executeAndVerify(String statement, String rows) {
    long changed = session.execute(statement);
    requireNone(rows);
    return changed;
  }

  /** Fails if any of these rows, which a statement was to change or remove, is still there. */
  void requireNone(String rows) {
    long left = mustVerify() ? count(rows) : 0;
    if (left > 0) {
      throw rowsSkipped("left " + left + " rows unchanged that it should have updated or deleted");
    }
  }

  /**
   * Runs an update. A trigger may change the values that it is given, so the values are compared
   * only if the reported count is too low or cannot be trusted.
   *
   * @param due the FROM text for the rows that the statement must write
   * @param stale the FROM text for the rows that still lack their new values
   */
  long update(String statement, String due, String stale) {
    if (!mustVerify()) {
      return session.execute(statement);
    }
    long expected = count(due);
    if (session.execute(statement) < expected || interference == Interference.REDIRECTS) {
      requireNone(stale);
    }
    return expected;
  }

  /** Inserts the new keys of a merge. {@code from} is all that follows FROM. */
  long insertNew(List<TargetColumn> columns, String from) {
    return session.execute(table.insertNew(columns, selectStaged(columns, from)));
  }

  private long insert(List<TargetColumn> columns, String from) {
    return session.execute(table.insert(columns, selectStaged(columns, from)));
  }

  private String selectStaged(List<TargetColumn> columns, String from) {
    return "SELECT " + Strings.list(columns, column -> column.stagedValue(table)) + " FROM " + from;
  }

  /** Inserts rows that have no key, and so cannot be looked up afterwards. */
  void insertAll(List<TargetColumn> columns, String from, long expected) {
    if (!mustVerify() || !table.constraints().mayLoseInserts()) {
      requireAll(insert(columns, from), expected);
      return;
    }
    String countQuery =
        table.constraints().rowCountQuery().orElse("SELECT count(*) FROM " + table.name());
    long before = session.number(countQuery);
    long reported = insert(columns, from);
    long growth = session.number(countQuery) - before;
    if (growth < expected) {
      requireAll(reported, expected);
      // The missing rows may be old rows that a trigger or another session has deleted.
      List<TargetColumn> compared = columns.stream().filter(this::hasEquality).toList();
      if (compared.isEmpty() || lacksAny(compared, from)) {
        requireAll(Math.max(0, growth), expected);
      }
    }
  }

  private boolean hasEquality(TargetColumn column) {
    TypeKind kind = column.kindIn(table);
    return kind == TypeKind.TEXT
        ? TargetColumn.isText(column.type())
        : kind != TypeKind.JSON && kind != TypeKind.LIST;
  }

  private boolean lacksAny(List<TargetColumn> columns, String from) {
    String named =
        Strings.list(columns, column -> column.stagedValue(table) + " AS " + column.quoted());
    String held = Strings.list(columns, TargetColumn::quoted);
    return count(
            Strings.format(
                "(SELECT %s FROM %s EXCEPT SELECT %s FROM %s) lacking",
                named, from, held, table.name()))
        > 0;
  }

  void requireAll(long taken, long expected) {
    if (taken != expected) {
      throw rowsSkipped("took " + taken + " of " + expected + " rows");
    }
  }

  private TidemarkException rowsSkipped(String what) {
    return new TidemarkException(
        ErrorCode.WRITE_FAILED,
        table.name() + " " + what,
        "remove the trigger, rule, row security policy or conflict clause on it that skips or"
            + " hides rows, or filter those rows out in the SQL");
  }
}
