package dev.tidemark.connectors.mysql;

import java.util.List;

/**
 * A table whose changes can reach a followed table through foreign keys. It is stored with each
 * position, because a key may be dropped after it has cascaded.
 *
 * @param key the followed table's own foreign key, which is the last link of the chain
 * @param affected the followed table's columns that would change; none if its rows would go
 * @param watched the columns whose updates cascade; none if it is deletes that do
 * @param columns all of the table's, in order; none if the account may not see them
 */
record CascadeSource(
    String key,
    List<String> affected,
    String schema,
    String table,
    List<String> watched,
    List<String> columns) {
  CascadeSource withColumns(List<String> newWatched, List<String> all) {
    return new CascadeSource(key, affected, schema, table, newWatched, all);
  }

  /** Whether another stands for the same changes, whatever other columns the table has. */
  boolean hasSameCascade(CascadeSource other) {
    return equals(other.withColumns(other.watched, columns));
  }
}
