package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The statements that fill a sink's table, where dialects differ. The target is {@code t} in them,
 * and the stage is {@code s}.
 */
public interface TargetTable extends TableDefinition {
  /**
   * Finds a value of a staged column that would change in the target's column. It is asked only if
   * their types differ.
   */
  Optional<String> findMisfit(String stage, TargetColumn column);

  /** What the table does by itself when it is written. */
  default TargetConstraints rules() {
    return new TargetConstraints() {};
  }

  /** Whether the target would put a value of its own in place of a NULL. */
  default boolean replacesNull(TargetColumn column) {
    return false;
  }

  /**
   * A condition that holds if any held value is not exactly the offered one, where NULL equals
   * NULL.
   */
  String differs(List<TargetColumn> columns);

  /**
   * A value of a type in a form that equals only itself, where the database's equality is looser.
   */
  default String exact(String value, String type) {
    return value;
  }

  /**
   * The statement that would give the table an index for these keys, if a merge is very slow
   * without one.
   */
  default Optional<String> missingIndex(List<String> keys) {
    return Optional.empty();
  }

  /** The statements that would give this user what the sink needs, where the database can tell. */
  default List<String> missingGrants(WriteSpec write) {
    return List.of();
  }

  /** Refuses a key by which the target could take two rows for one. */
  default void checkKey(TargetColumn key) {}

  /** A condition that one column of the key matches. It must let the target use its index. */
  default String sameKey(TargetColumn key) {
    return key.held() + " = " + key.offered(this);
  }

  /** Whether {@link #sameKey} also holds for another spelling, which an update must then write. */
  default boolean isLoose(TargetColumn key) {
    return false;
  }

  /** Removes every row, in the current transaction, and says how many there were. */
  long empty();

  /**
   * The name of a table that a foreign key would carry a delete into. The embedded databases carry
   * none.
   */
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

  /** A number that is stored as text, in a form that sorts as numbers do. */
  default String approximate(String text) {
    return "CAST(" + text + " AS DOUBLE PRECISION)";
  }

  /** How a query starts that has about as many groups as rows. */
  default String selectManyGroups() {
    return "SELECT";
  }

  /** A query that starts with SELECT and has no ORDER BY, cut to one row. */
  default String limitOne(String query) {
    return query + " LIMIT 1";
  }

  /**
   * The statement that writes the offered values into the rows that match the key and meet a
   * condition.
   */
  default String update(String stage, List<TargetColumn> values, String sameKey, String condition) {
    return assign(name(), TargetColumn.offers(this, values), stage, sameKey, condition);
  }

  /**
   * The statement that sets columns of a table {@code t}, in the rows that have a match in {@code
   * s}.
   *
   * @param values by quoted name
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

  /** A moment, in microseconds since 1970, as a value of a column that holds those. */
  default String moment(long micros, String type) {
    return cast(literal(DateTimes.timestamp(micros, ' ', true)), type);
  }

  /** The statement that inserts the rows of a query. */
  default String insert(List<TargetColumn> columns, String query) {
    return Strings.format(
        "INSERT INTO %s (%s) %s", name(), Strings.list(columns, TargetColumn::quoted), query);
  }

  /** The same for the new keys of a merge, which must never take the place of another row. */
  default String insertNew(List<TargetColumn> columns, String query) {
    return insert(columns, query);
  }

  /** What follows {@code FROM stage s} to keep the rows that no row of this table matches. */
  default String unmatched(String sameKey, String key) {
    return " WHERE NOT EXISTS (SELECT 1 FROM " + name() + " t WHERE " + sameKey + ")";
  }
}
