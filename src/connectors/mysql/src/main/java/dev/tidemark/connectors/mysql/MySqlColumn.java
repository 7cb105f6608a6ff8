package dev.tidemark.connectors.mysql;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * A column of a table whose binlog is read. It is stored with each position.
 *
 * @param type as {@link MySqlTypes} spells it
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
record MySqlColumn(
    String name, String type, boolean notNull, boolean autoIncrement, boolean generated) {
  /** A column of which only the name matters. */
  static MySqlColumn untyped(String name) {
    return new MySqlColumn(name, "", false, false, false);
  }

  ColumnType parsedType() {
    return ColumnType.of(type);
  }

  MySqlColumn named(String other) {
    return new MySqlColumn(other, type, notNull, autoIncrement, generated);
  }

  MySqlColumn typed(String other) {
    return new MySqlColumn(name, other, notNull, autoIncrement, generated);
  }

  /** Whether a logged value means in this column what it meant in an earlier one. */
  boolean readsLike(MySqlColumn earlier) {
    return name.equals(earlier.name) && parsedType().readsLike(earlier.parsedType());
  }

  /** Whether every stored value is sure to be the same after a change from an earlier column. */
  boolean keepsValuesOf(MySqlColumn old, boolean isStrict) {
    // A timestamp takes the present time for NULL, even in a strict session.
    boolean fillsNulls = notNull && !old.notNull && (!isStrict || type.startsWith("timestamp"));
    boolean numbersRows = autoIncrement && !old.autoIncrement;
    return !fillsNulls && !numbersRows && parsedType().keepsValuesOf(old.parsedType(), isStrict);
  }

  /** Whether the server stores a value of its own when NULL is inserted. */
  boolean replacesNull() {
    return autoIncrement || (notNull && type.startsWith("timestamp"));
  }
}
