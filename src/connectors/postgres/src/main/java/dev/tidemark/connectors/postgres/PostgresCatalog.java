package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.spi.SupportsDiscovery.Table;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lists the tables of a PostgreSQL database, with their indexes and enum types. */
final class PostgresCatalog extends JdbcCatalog {
  /** A read of a table includes the tables that inherit from it, whose keys may repeat its own. */
  private static final String TABLES =
      """
      SELECT nspname, relname,
        (relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid))::int
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'\
      """;

  private static final String INDEXES =
      """
      SELECT indexrelid, indisunique::int, coalesce(attname, '')
      FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_am am ON am.oid = relam
        CROSS JOIN unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY AS k(num, n)
        LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.num
      WHERE indrelid = {} AND NOT indisprimary AND indisvalid AND indpred IS NULL AND amname = 'btree'
      ORDER BY indexrelid, n\
      """;

  private static final String ENUMS =
      """
      SELECT attname, e.typname, (e.oid <> t.oid)::int, enumlabel
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid JOIN pg_type e ON e.oid IN (t.oid, t.typelem)
        JOIN pg_enum ON enumtypid = e.oid
      WHERE attrelid = {} AND NOT attisdropped ORDER BY attnum, enumsortorder\
      """;

  PostgresCatalog(PostgresDatabase database) {
    super(database, "public", TABLES);
  }

  private List<List<String>> rows(String query, Table table) {
    String oid = PostgresTypes.regclass(new TableName(table.schema(), table.name()).sql());
    return session.rows(SqlTemplate.PLAIN.of(query, oid));
  }

  @Override
  public List<TableConstraints.Index> indexes(Table table) {
    return indexesOf(rows(INDEXES, table));
  }

  @Override
  public Map<String, TableConstraints.EnumType> enums(Table table) {
    Map<String, TableConstraints.EnumType> enums = new TreeMap<>();
    for (List<String> row : rows(ENUMS, table)) {
      enums
          .computeIfAbsent(
              row.get(0),
              column ->
                  new TableConstraints.EnumType(
                      row.get(1), new ArrayList<>(), row.get(2).equals("1")))
          .labels()
          .add(row.get(3));
    }
    return enums;
  }
}
