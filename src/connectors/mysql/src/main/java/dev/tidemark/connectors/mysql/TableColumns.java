package dev.tidemark.connectors.mysql;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The columns of a table at one position in the binlog.
 *
 * @param charset the table's default
 * @param nextId the id for the next column that is added
 */
record TableColumns(List<TrackedColumn> entries, String charset, int nextId) {
  /** A column, with a number that stays the same when it is renamed or moved. */
  record TrackedColumn(int id, MySqlColumn column) {
    String name() {
      return column.name();
    }
  }

  /** Uses the index of each column as its id. */
  static TableColumns of(List<MySqlColumn> columns, String charset) {
    List<TrackedColumn> entries =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new TrackedColumn(i, columns.get(i)))
            .toList();
    return new TableColumns(entries, charset, columns.size());
  }

  List<MySqlColumn> columns() {
    return entries.stream().map(TrackedColumn::column).toList();
  }

  Optional<TrackedColumn> find(String name) {
    return entries.stream().filter(entry -> entry.name().equalsIgnoreCase(name)).findFirst();
  }

  Optional<TrackedColumn> find(int id) {
    return entries.stream().filter(entry -> entry.id() == id).findFirst();
  }

  /** The index of the first name that is equal in any letter case, or -1. */
  static int indexOf(String name, List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }
}
