package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.spec.TableName;
import java.util.List;

/** Lists and defers the foreign keys of a target's database, in its dialect. */
public interface ForeignKeyCatalog {
  /** One foreign key. The last two values are those of {@link SupportsForeignKeys.ForeignKey}. */
  record Key(TableName child, TableName parent, boolean deferrable, String deferStatement) {
    /**
     * Reads a row that has both tables' schemas and names, 1 if it is deferrable, and the
     * statement.
     */
    public static Key of(List<String> row) {
      return new Key(
          new TableName(row.get(0), row.get(1)),
          new TableName(row.get(2), row.get(3)),
          row.get(4).equals("1"),
          row.get(5));
    }
  }

  /** All the foreign keys of the database. */
  List<Key> keys();

  /** The name that {@link #keys} has for the sink's table. */
  TableName ownName();

  /** Defers the deferrable keys of the open transaction. */
  default void defer(boolean hasCycle) {}

  /** Checks what {@link #defer} has put off and the commit would not check. */
  default void checkDeferred(boolean hasCycle, RowCounts ownChanges) {}
}
