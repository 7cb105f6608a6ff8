package dev.tidemark.connectors.sqlserver;

import dev.tidemark.spi.cursor.CursorValue;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The data that is stored with a log position, so that the next run can tell whether it reads the
 * same history of the same table. In the oldest stored positions, every field is null.
 *
 * @param commit the position of a commit, at or before the stored position
 * @param committedAt the time of that commit. After a restore, the same position has another time.
 * @param table the table's object id
 */
record CaptureCheckpoint(
    @Nullable String commit,
    @Nullable String committedAt,
    @Nullable Long table,
    @Nullable List<KnownColumn> columns) {
  /** The same table and columns, at a later commit. */
  CaptureCheckpoint at(CursorValue position, @Nullable LocalDateTime time) {
    return new CaptureCheckpoint(
        position.toString(), time == null ? null : time.toString(), table, columns);
  }

  /** A column with its {@code column_id} and its T-SQL type. */
  record KnownColumn(int number, String name, String type) {
    static KnownColumn of(CatalogColumn column) {
      return new KnownColumn(column.id(), column.name(), column.type().toString());
    }
  }
}
