package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.TableName;
import java.util.List;

/** The foreign keys of a PostgreSQL database. The key of a partition counts for its whole table. */
record PostgresForeignKeys(JdbcSession session, PostgresTargetTable table)
    implements ForeignKeyCatalog {
  private static final String KEYS =
      """
      SELECT cn.nspname, c.relname, pn.nspname, p.relname, condeferrable::int,
        format('ALTER TABLE %I.%I ALTER CONSTRAINT %I DEFERRABLE', holder.schemaname, holder.tablename, conname)
      FROM pg_constraint k
        JOIN pg_class c ON c.oid = coalesce(pg_partition_root(conrelid), conrelid) JOIN pg_namespace cn ON cn.oid = c.relnamespace
        JOIN pg_class p ON p.oid = coalesce(pg_partition_root(confrelid), confrelid) JOIN pg_namespace pn ON pn.oid = p.relnamespace
        JOIN LATERAL (SELECT nspname, relname FROM pg_class h JOIN pg_namespace n ON n.oid = relnamespace
          WHERE h.oid = conrelid) holder(schemaname, tablename) ON true
      WHERE contype = 'f' AND conparentid = 0 ORDER BY 1, 2, conname\
      """;

  @Override
  public List<Key> keys() {
    return session.list(KEYS, Key::of);
  }

  @Override
  public TableName ownName() {
    return new TableName(table.schema(), table.simpleName());
  }

  @Override
  public void defer(boolean hasCycle) {
    session.execute("SET CONSTRAINTS ALL DEFERRED");
  }
}
