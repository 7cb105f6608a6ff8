package dev.tidemark.connectors.mysql;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The columns of a table at one position in the binlog.
 *
 * @param charset the table's default
 * @param nextId for the next column that is added
 */
record TableColumns(List<Entry> entries, String charset, int nextId) {
  /** A column, with a number that stays the same when it is renamed or moved. */
  record Entry(int id, DeclaredColumn column) {
    boolean isNamed(String name) {
      return column.name().equalsIgnoreCase(name);
    }
  }

  /** Numbers the columns by their places. */
  static TableColumns of(List<DeclaredColumn> columns, String charset) {
    return new TableColumns(
        IntStream.range(0, columns.size()).mapToObj(i -> new Entry(i, columns.get(i))).toList(),
        charset,
        columns.size());
  }

  List<DeclaredColumn> columns() {
    return entries.stream().map(Entry::column).toList();
  }

  Optional<Entry> find(String name) {
    return entries.stream().filter(entry -> entry.isNamed(name)).findFirst();
  }

  Optional<Entry> find(int id) {
    return entries.stream().filter(entry -> entry.id() == id).findFirst();
  }
}
