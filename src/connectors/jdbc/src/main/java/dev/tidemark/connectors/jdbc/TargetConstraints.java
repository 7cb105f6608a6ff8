package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What a target does by itself when it is written: its generated columns, constraints and triggers.
 * The defaults describe a table that has none. Nothing is asked of a table that does not exist.
 */
public interface TargetConstraints {
  /** How far a statement may do something other than what it says. */
  enum Interference {
    NONE,
    /** A trigger or a policy may skip, change or remove rows. */
    TRIGGERS,
    /** Something runs in place of the statement, so the count that it reports proves nothing. */
    REDIRECTS
  }

  /**
   * The parts of the statements that delete some rows and insert them again with new values.
   *
   * @param values a select list with one named value for each column that is inserted
   * @param from what follows FROM in a query of those values
   * @param insert makes the statement that inserts the rows of a query
   */
  record Reinsertion(String values, String from, String delete, UnaryOperator<String> insert) {
    /** The statements that keep the rows in a temporary table meanwhile, and do not drop it. */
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
   * A query for a number that rises and falls with the table's rows, if there is a cheaper one than
   * counting them. It is asked only if there is {@link #interference}.
   */
  default Optional<String> rowTally() {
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
   * The columns that a unique index depends on, or more. There are none where the database checks
   * uniqueness only at the end of a statement.
   */
  default Set<String> uniqueColumns() {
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

  /** The statements that reinsert rows, or none if a trigger or a foreign key would act on that. */
  default List<String> reinsert(Reinsertion rows) {
    return List.of();
  }

  /** The statements that make the unique constraints wait for the end of a statement. */
  default List<String> deferUniqueChecks() {
    return List.of();
  }

  /**
   * The keyword of a join that looks up a range of text in the target's index for each staged row.
   * There is none unless an index starts with these columns, in this order, and sorts bytes.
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
