package dev.tidemark.spi.testing;

import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Schema;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The contents of an in-memory table at one moment. A change makes a new instance. */
record InMemoryTable(Schema columns, List<String> primaryKey, List<InMemoryRow> rows) {
  /**
   * One change of a transaction.
   *
   * @param row null for a TRUNCATE
   */
  record Change(String table, ChangeKind kind, @Nullable InMemoryRow row) {}

  Schema keyColumns() {
    return new Schema(primaryKey.stream().map(name -> columns.get(columns.indexOf(name))).toList());
  }

  InMemoryTable withRows(Collection<InMemoryRow> newRows) {
    return new InMemoryTable(columns, primaryKey, List.copyOf(newRows));
  }

  InMemoryTable after(List<Change> changes) {
    Map<Object, InMemoryRow> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.put(keyOf(row), row));
    for (Change change : changes) {
      InMemoryRow row = change.row();
      if (row == null) {
        byKey.clear();
      } else if (change.kind() == ChangeKind.DELETE) {
        byKey.remove(keyOf(row));
      } else {
        byKey.put(keyOf(row), row);
      }
    }
    return withRows(byKey.values());
  }

  /** Without a primary key, no row ever replaces another. */
  private Object keyOf(InMemoryRow row) {
    return primaryKey.isEmpty() ? new Object() : row.pick(primaryKey);
  }
}
