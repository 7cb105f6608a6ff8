package dev.tidemark.testing.sqlserver;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition.
 *
 * @param store the H2 table that has its rows
 * @param triggers what runs after each statement, by the statement's verb
 */
record StoredTable(
    long id,
    ObjectName name,
    String store,
    List<Field> fields,
    List<Index> indexes,
    List<Map.Entry<String, Step>> triggers)
    implements Catalog.Entry {
  /**
   * A column.
   *
   * @param identity the last value given out, if it is an identity column
   */
  record Field(
      String name,
      SqlType type,
      boolean nullable,
      @Nullable AtomicLong identity,
      Scope.@Nullable Expression fallback) {
    Field with(SqlType otherType, boolean takesNull) {
      return new Field(name, otherType, takesNull, identity, fallback);
    }
  }

  record Index(String name, List<String> columns, boolean unique, boolean primary) {}

  /** Makes an empty table. */
  static StoredTable create(
      Catalog catalog, long id, ObjectName name, List<Field> fields, List<Index> indexes) {
    StoredTable table =
        new StoredTable(id, name, "T" + Catalog.newId(), fields, indexes, List.of());
    for (int i = 0; i < fields.size(); i++) {
      if (table.position(fields.get(i).name()) != i) {
        throw new SqlError(
            2705,
            "Column names in each table must be unique. Column name '"
                + fields.get(i).name()
                + "' in table '"
                + name
                + "' is specified more than once.");
      }
    }
    if (fields.size() > 1024) {
      throw new SqlError(
          1702, "CREATE TABLE failed because it exceeds the maximum of 1024 columns.");
    }
    catalog.define(
        "CREATE TABLE "
            + table.store
            + IntStream.range(0, fields.size())
                .mapToObj(i -> "C" + i + " " + fields.get(i).type().h2())
                .collect(joining(", ", " (", ")")));
    for (Index index : indexes) {
      index
          .columns()
          .forEach(column -> table.requireKey(fields.get(table.position(column)), index));
      catalog.define(
          "CREATE "
              + (index.unique() ? "UNIQUE " : "")
              + "INDEX ON "
              + table.store
              + index.columns().stream()
                  .map(column -> "C" + table.position(column))
                  .collect(joining(", ", " (", ")")));
    }
    return table;
  }

  private void requireKey(Field field, Index index) {
    if (field.type().size() == SqlType.MAX) {
      throw new SqlError(
          1919,
          "Column '"
              + field.name()
              + "' in table '"
              + name
              + "' is of a type that is invalid for use as a key column in an index.");
    }
    if (index.primary() && field.nullable()) {
      throw new SqlError(
          8111, "Cannot define PRIMARY KEY constraint on nullable column in table '" + name + "'.");
    }
  }

  int position(String column) {
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).name().equalsIgnoreCase(column))
        .findFirst()
        .orElseThrow(() -> new SqlError(207, "Invalid column name '" + column + "'."));
  }

  Scope.Relation relation() {
    return new Scope.Relation(
        store,
        fields.stream()
            .map(field -> Term.constant(null, field.type()).named(field.name()))
            .toList());
  }
}
