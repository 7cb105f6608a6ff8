package dev.tidemark.connectors.mysql;

import java.util.List;

/**
 * A table whose changes can reach a tracked table through foreign keys. It is stored with each
 * position, because a key may be dropped after it has cascaded.
 *
 * @param key the tracked table's own foreign key, which is the last link of the chain
 * @param affected the tracked table's columns that would change; empty if its rows would be deleted
 * @param watched the columns whose updates cascade; empty if deletes cascade instead
 * @param columns all columns of this table, in order; empty if the account may not see them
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

  /** Whether both are equal in everything but {@link #columns}. */
  boolean hasSameCascade(CascadeSource other) {
    return equals(other.withColumns(other.watched, columns));
  }
}
