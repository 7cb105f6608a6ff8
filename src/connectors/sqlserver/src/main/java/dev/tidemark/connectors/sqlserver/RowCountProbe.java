package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.type.Identifiers;
import java.util.Optional;

/**
 * Compares the rows that a user sees in a table with the count that the storage engine keeps, which
 * no security policy changes.
 *
 * @param table quoted, with its schema
 * @param column any column that the user may read
 */
record RowCountProbe(JdbcSession session, String table, String column) {
  /** Writes between the two counts can make them differ once, but not in the same way each time. */
  private static final int REPEATS = 3;

  /** The engine's count is documented as approximate. */
  private static final double TRUSTED_SHARE = 0.9;

  record Counts(long stored, long seen) {}

  /** Returns the counts if the user clearly sees too few rows. Reads at most {@code limit} rows. */
  Optional<Counts> findShortfall(int limit) {
    Counts first = count(limit);
    if (first.seen() >= TRUSTED_SHARE * Math.min(first.stored(), limit)
        || ServerEdition.of(session) == ServerEdition.WAREHOUSE) {
      return Optional.empty();
    }
    for (int i = 0; i < REPEATS; i++) {
      Counts again = count(limit);
      if (again.seen() != first.seen() || again.stored() < first.stored()) {
        return Optional.empty();
      }
    }
    return Optional.of(first);
  }

  /** The engine counts uncommitted rows too. Columnstore and memory tables keep no such count. */
  private Counts count(int limit) {
    long stored =
        session.number(
            "SELECT COALESCE(SUM(p.[rows]), 0) FROM sys.partitions p JOIN sys.tables t ON"
                + " t.object_id = p.object_id WHERE p.index_id IN (0, 1) AND t.is_memory_optimized"
                + " = 0 AND NOT EXISTS (SELECT 1 FROM sys.indexes i WHERE i.object_id = t.object_id"
                + " AND i.type = 5) AND t.object_id = "
                + TSql.objectId(table));
    String visible =
        "SELECT COUNT_BIG(*) FROM (SELECT TOP (%s) %s FROM %s WITH (READUNCOMMITTED)) probe";
    String query = Strings.format(visible, limit, Identifiers.quote(column), table);
    return new Counts(stored, stored == 0 ? 0 : session.number(query));
  }
}
