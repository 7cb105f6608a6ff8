package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The names, types and DDL statements of a sink's table, in the dialect of its database. */
public interface TableDefinition {
  /** The quoted name. */
  default String name() {
    return sibling(simpleName());
  }

  /** The quoted name of another table in the same schema. */
  String sibling(String table);

  /** The unquoted name, without its schema. */
  String simpleName();

  /** Returns the column names and types of a table in the same schema. Empty if it is missing. */
  Map<String, String> columnsOf(String table);

  /** Whether the same schema has a table of this name. */
  default boolean exists(String table) {
    return !columnsOf(table).isEmpty();
  }

  /** Creates the schema if it is missing. Called in a transaction, unless {@link #commitsOnDdl}. */
  void createSchema();

  /** Rejects names that the database would truncate or could not tell apart. */
  void checkNames(Schema columns);

  /** Returns a column's type in a new table, written as {@link #columnsOf} would report it. */
  String typeOf(Column column);

  /** Returns the type of a primary key column, for a database that limits the size of a key. */
  default String keyTypeOf(Column column, Schema key) {
    return typeOf(column);
  }

  /** The type of a column in a table with this primary key, which may be empty. */
  default String typeOf(Column column, Schema key) {
    return key.columns().contains(column) ? keyTypeOf(column, key) : typeOf(column);
  }

  /** Returns Tidemark's type for a database type, if it is known. */
  Optional<DataType> parse(String type);

  /** Returns a type that holds both the target's and the staged values, if the target needs one. */
  default Optional<String> widen(TargetColumn column) {
    return ColumnWidening.widen(this, column);
  }

  /** Whether DDL commits the open transaction, and so must run before the transaction begins. */
  default boolean commitsOnDdl() {
    return false;
  }

  /** The statement that creates a table. {@code parts} are its columns and constraints. */
  default String create(String quotedName, List<String> parts) {
    return "CREATE TABLE " + quotedName + " (" + String.join(", ", parts) + ")";
  }

  default String addColumn(String quoted, String type) {
    return "ALTER TABLE " + name() + " ADD COLUMN " + quoted + " " + type;
  }

  /** The statement that gives a column another type, and keeps the rest of its definition. */
  default String retype(TargetColumn column, String type) {
    return "ALTER TABLE " + name() + " ALTER COLUMN " + column.quoted() + " SET DATA TYPE " + type;
  }

  /** Rewrites a statement so that a user can run it in a session without Tidemark's settings. */
  default String forUser(String statement) {
    return statement;
  }

  /** Each column as {@code CREATE TABLE} lists it. */
  default List<String> definitions(Schema columns, Schema key) {
    return columns.columns().stream()
        .map(column -> Identifiers.quote(column.name()) + " " + typeOf(column, key))
        .toList();
  }

  /** The same for the columns of the sink's own table, whose types a user may have chosen. */
  default List<String> targetDefinitions(Schema columns, Schema key) {
    return definitions(columns, key);
  }

  /** The statement that creates a table with a primary key, or with none if that is empty. */
  default String create(String quotedName, Schema columns, Schema key) {
    return create(quotedName, withPrimaryKey(definitions(columns, key), key));
  }

  /** Whether an index can hold a whole column of this type. */
  default boolean canIndex(String type) {
    return !type.matches("(?i)json|.*(\\(max\\).*|\\[])");
  }

  /** Whether a unique index must be a constraint of CREATE TABLE, and cannot be added later. */
  default boolean declaresUniqueKeys() {
    return false;
  }

  default String createIndex(String index, TableConstraints.Index definition) {
    return Strings.format(
        "CREATE %sINDEX %s ON %s (%s)",
        definition.unique() ? "UNIQUE " : "",
        Identifiers.quote(index),
        name(),
        Identifiers.quoteAll(definition.columns()));
  }

  /** Adds the PRIMARY KEY clause to the definitions of columns, unless the key is empty. */
  static List<String> withPrimaryKey(List<String> definitions, Schema key) {
    List<String> parts = new ArrayList<>(definitions);
    if (key.size() > 0) {
      parts.add("PRIMARY KEY (" + Identifiers.quoteAll(key.names()) + ")");
    }
    return parts;
  }
}
