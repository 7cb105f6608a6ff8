package dev.tidemark.connectors.mysql;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * A column as the server describes it. It is stored with each binlog position.
 *
 * @param type with its collation and our type tag, in the form that {@link MySqlTypes} uses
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

  /** Whether a value that was logged for an earlier column has the same meaning in this one. */
  boolean readsLike(MySqlColumn earlier) {
    return name.equals(earlier.name) && parsedType().readsLike(earlier.parsedType());
  }

  /** Whether changing an earlier column into this one is sure to keep every stored value. */
  boolean keepsValuesOf(MySqlColumn old, boolean isStrict) {
    // A timestamp column replaces NULL with the current time, even in a strict session.
    boolean fillsNulls = notNull && !old.notNull && (!isStrict || type.startsWith("timestamp"));
    boolean numbersRows = autoIncrement && !old.autoIncrement;
    return !fillsNulls && !numbersRows && parsedType().keepsValuesOf(old.parsedType(), isStrict);
  }

  /** Whether the server stores a value of its own when NULL is inserted. */
  boolean replacesNull() {
    return autoIncrement || (notNull && type.startsWith("timestamp"));
  }
}
