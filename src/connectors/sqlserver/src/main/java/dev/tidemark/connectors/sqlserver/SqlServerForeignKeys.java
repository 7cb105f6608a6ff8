package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.TableName;
import java.util.List;
import java.util.Locale;

/** The enabled foreign keys of a SQL Server database, which can defer none of them. */
record SqlServerForeignKeys(JdbcSession session, String schema, String table)
    implements ForeignKeyCatalog {
  private static final String KEYS =
      """
      SELECT LOWER(OBJECT_SCHEMA_NAME(parent_object_id)), LOWER(OBJECT_NAME(parent_object_id)),
        LOWER(OBJECT_SCHEMA_NAME(referenced_object_id)), LOWER(OBJECT_NAME(referenced_object_id)), 0,
        'ALTER TABLE ' + QUOTENAME(OBJECT_SCHEMA_NAME(parent_object_id)) + '.' + QUOTENAME(OBJECT_NAME(parent_object_id))
          + ' NOCHECK CONSTRAINT ' + QUOTENAME(name)
      FROM sys.foreign_keys WHERE is_disabled = 0 ORDER BY 1, 2, 6\
      """;

  @Override
  public List<Key> keys() {
    return session.list(KEYS, Key::of);
  }

  @Override
  public TableName ownName() {
    return new TableName(schema.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }
}
