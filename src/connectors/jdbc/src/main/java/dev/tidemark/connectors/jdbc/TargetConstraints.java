package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Describes the generated columns, constraints and triggers of a target. The defaults describe a
 * table that has none. These methods are called only for a table that exists.
 */
public interface TargetConstraints {
  /** How far the effect of a statement may differ from what the statement says. */
  enum Interference {
    NONE,
    /** A trigger or a policy may skip, change or remove rows. */
    TRIGGERS,
    /** A rule or a trigger runs in place of the statement, so its row count cannot be trusted. */
    REDIRECTS
  }

  /**
   * The parts of the statements that delete some rows and insert them again with new values.
   *
   * @param values a select list with one named value for each column that is inserted
   * @param from the FROM text of a query for those values
   * @param insert makes the statement that inserts the rows of a query
   */
  record Reinsertion(String values, String from, String delete, UnaryOperator<String> insert) {
    /** Returns statements that move the rows through a temporary table, and do not drop it. */
    public List<String> through(String temporary, List<String> deletes) {
      List<String> statements = new ArrayList<>();
      statements.add(
          "CREATE TEMPORARY TABLE " + temporary + " AS SELECT " + values + " FROM " + from);
      statements.addAll(deletes);
      statements.add(insert.apply("SELECT * FROM " + temporary));
      return statements;
    }

    /** The statements for a database whose temporary tables are in the schema {@code temp}. */
    public List<String> throughTemp() {
      List<String> statements = through("tidemark_moved", List.of(delete));
      statements.add("DROP TABLE temp.tidemark_moved");
      return statements;
    }
  }

  /** The columns that the table computes, which no statement may write. */
  default Set<String> generatedColumns() {
    return Set.of();
  }

  /** The columns that an insert can write, but an update cannot. */
  default Set<String> identityColumns() {
    return Set.of();
  }

  default Interference interference() {
    return Interference.NONE;
  }

  /**
   * Returns a query whose result changes by as much as the table's row count, if that is cheaper
   * than counting. It is used only if there is {@link #interference}.
   */
  default Optional<String> rowCountQuery() {
    return Optional.empty();
  }

  /** Whether an append is worth checking against a count of the table's rows. */
  default boolean mayLoseInserts() {
    return interference() != Interference.NONE;
  }

  default boolean isUniqueViolation(SQLException e) {
    return "23505".equals(e.getSQLState());
  }

  /**
   * Returns at least the columns that any unique index depends on. Empty if the database checks
   * uniqueness only at the end of a statement.
   */
  default Set<String> uniqueColumns() {
    return Set.of();
  }

  /**
   * The columns of a primary key that refuses a row as soon as it is inserted, in a statement that
   * a savepoint can undo. Empty if there is none, or if that is not known.
   */
  default Set<String> enforcedPrimaryKey() {
    return Set.of();
  }

  /** The columns that foreign keys refer to. */
  default Set<String> referencedColumns() {
    return Set.of();
  }

  default boolean hasSavepoints() {
    return true;
  }

  /**
   * Expressions for values that no real row is likely to hold, for kinds other than numbers, text
   * and booleans.
   *
   * @param number an expression that counts the rows from 1
   */
  default List<String> spareValues(TypeKind kind, String number) {
    return List.of();
  }

  /** Returns the statements that reinsert rows, or none if a trigger or foreign key would react. */
  default List<String> reinsert(Reinsertion rows) {
    return List.of();
  }

  /** Returns the statements that defer the unique checks to the end of a statement. */
  default List<String> deferUniqueChecks() {
    return List.of();
  }

  /**
   * Returns the keyword of a join that looks up a text range in the target's index for each staged
   * row. Empty unless an index starts with these columns, in this order, and sorts by bytes.
   */
  default Optional<String> rangeJoin(List<String> columns) {
    return Optional.empty();
  }

  /** Whether {@link TableDefinition#retype} can work for a column. */
  default boolean canRetype(TargetColumn column) {
    return true;
  }

  /** The statements that drop the views which keep a column from getting another type. */
  default List<String> dropViewsOn(TargetColumn column) {
    return List.of();
  }
}
