package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Builds the statements that fill a sink's table, where dialects differ. In these statements, the
 * target has the alias {@code t} and the stage has the alias {@code s}.
 */
public interface TargetTable extends TableDefinition {
  /** Finds a staged value that the target's column would alter. Called only if the types differ. */
  Optional<String> findAlteredValue(String stage, TargetColumn column);

  default TargetConstraints constraints() {
    return new TargetConstraints() {};
  }

  /** The foreign keys of the table's database, if they are enforced and can be listed. */
  default Optional<ForeignKeyCatalog> foreignKeys() {
    return Optional.empty();
  }

  /** Gives the columns of a new table their enum types. Only PostgreSQL is ever given any. */
  default void useEnums(Map<String, TableConstraints.EnumType> enums) {}

  /** Whether the target would put a value of its own in place of a NULL. */
  default boolean replacesNull(TargetColumn column) {
    return false;
  }

  /** Returns the condition that a target value differs from its staged value. NULL equals NULL. */
  String differs(List<TargetColumn> columns);

  /** Returns SQL that compares exactly, for a type whose equality ignores case or padding. */
  default String exact(String value, String type) {
    return value;
  }

  /** Returns the statement that would index these keys, if a merge is very slow without it. */
  default Optional<String> missingIndex(List<String> keys) {
    return Optional.empty();
  }

  /** Returns the GRANT statements that the user still needs, if the database can tell. */
  default List<String> missingGrants(WriteSpec write) {
    return List.of();
  }

  /** Rejects a key column in which the target could treat two different keys as equal. */
  default void checkKey(TargetColumn key) {}

  /** A condition that one column of the key matches. It must let the target use its index. */
  default String sameKey(TargetColumn key) {
    return key.targetValue() + " = " + key.stagedValue(this);
  }

  /** Whether {@link #sameKey} also matches other spellings, so an update must write the key too. */
  default boolean matchesLoosely(TargetColumn key) {
    return false;
  }

  /** Removes every row, in the current transaction, and says how many there were. */
  long removeAllRows();

  /** Returns a table that a delete would cascade into. The embedded databases never cascade. */
  default Optional<String> findCascade() {
    return Optional.empty();
  }

  /** A condition that holds for the rows whose column lies in an interval. */
  String within(TargetColumn column, Interval interval);

  /** The statement that starts a transaction, or {@link JdbcSession#BY_DRIVER}. */
  default String begin() {
    return "BEGIN";
  }

  default String literal(String text) {
    return Identifiers.literal(text);
  }

  default String cast(String value, String type) {
    return "CAST(" + value + " AS " + type + ")";
  }

  /** Returns SQL that makes a number that is stored as text sort as a number. */
  default String asSortableNumber(String text) {
    return "CAST(" + text + " AS DOUBLE PRECISION)";
  }

  /** Returns the SELECT keyword, with any hint, for a query with about as many groups as rows. */
  default String selectManyGroups() {
    return "SELECT";
  }

  /** Limits a query to one row. The query must start with SELECT and have no ORDER BY. */
  default String limitOne(String query) {
    return query + " LIMIT 1";
  }

  /** Returns the UPDATE that writes staged values into the matching rows that meet a condition. */
  default String update(String stage, List<TargetColumn> values, String sameKey, String condition) {
    return assign(name(), TargetColumn.stagedValues(this, values), stage, sameKey, condition);
  }

  /**
   * The statement that sets columns of a table {@code t}, in the rows that have a match in {@code
   * s}.
   *
   * @param values the SQL of each new value, by quoted column name
   * @param source a table, or a query in brackets
   */
  default String assign(
      String table, Map<String, String> values, String source, String on, String condition) {
    return Strings.format(
        "UPDATE %s AS t SET %s FROM %s AS s WHERE %s AND %s",
        table, TargetColumn.assignments(values, ""), source, on, condition);
  }

  /** The statement that deletes the rows that have a match in {@code s}. */
  default String delete(List<TargetColumn> keys, String source, String on, String condition) {
    return Strings.format(
        "DELETE FROM %s AS t USING %s AS s WHERE %s AND %s", name(), source, on, condition);
  }

  /** Returns SQL for a timestamp of the given type. {@code micros} counts from 1970. */
  default String timestampSql(long micros, String type) {
    return cast(literal(DateTimes.timestamp(micros, ' ', true)), type);
  }

  /** The statement that inserts the rows of a query. */
  default String insert(List<TargetColumn> columns, String query) {
    return Strings.format(
        "INSERT INTO %s (%s) %s", name(), Strings.list(columns, TargetColumn::quoted), query);
  }

  /** Returns the INSERT for the new keys of a merge. It must never replace an existing row. */
  default String insertNew(List<TargetColumn> columns, String query) {
    return insert(columns, query);
  }

  /**
   * Returns the text after {@code FROM stage s} that keeps the rows with no match in the target.
   */
  default String unmatched(String sameKey, String key) {
    return " WHERE NOT EXISTS (SELECT 1 FROM " + name() + " t WHERE " + sameKey + ")";
  }
}
