package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A sink's table as DDL sees it: its names and types, in its database's dialect. */
public interface TableDefinition {
  /** The quoted name. */
  default String name() {
    return sibling(simpleName());
  }

  /** The quoted name of another table in the same schema. */
  String sibling(String table);

  /** The unquoted name, without its schema. */
  String simpleName();

  /** The names and types of a table in the same schema, in order; none if it does not exist. */
  Map<String, String> columnsOf(String table);

  /** Creates the schema if it is missing. Called in a transaction, unless {@link #commitsOnDdl}. */
  void createSchema();

  /** Refuses names that the database would cut short or confuse. */
  void checkNames(Schema columns);

  /** The type that a new table gives a column, spelled as {@link #columnsOf} would. */
  String typeOf(Column column);

  /** The same for a column of a primary key, where a database limits the key's size. */
  default String keyTypeOf(Column column, Schema key) {
    return typeOf(column);
  }

  /** The type of a column in a table with this primary key, which may be empty. */
  default String typeOf(Column column, Schema key) {
    return key.columns().contains(column) ? keyTypeOf(column, key) : typeOf(column);
  }

  /** What a type of the database holds, if that is known. */
  Optional<DataType> parse(String type);

  /** A type with room for the values of both, if the target's lacks that and there is one. */
  default Optional<String> widen(TargetColumn column) {
    return ColumnWidening.widen(this, column);
  }

  /** Whether DDL ends a transaction, and so must come before it. */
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

  /** One of these statements as a user can run it, in a session that lacks our settings. */
  default String forUser(String statement) {
    return statement;
  }

  /** Each column as {@code CREATE TABLE} lists it. */
  default List<String> definitions(Schema columns, Schema key) {
    return columns.columns().stream()
        .map(column -> Identifiers.quote(column.name()) + " " + typeOf(column, key))
        .toList();
  }

  /** The statement that creates a table with a primary key, or with none if that is empty. */
  default String create(String quotedName, Schema columns, Schema key) {
    return create(quotedName, withPrimaryKey(definitions(columns, key), key));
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
