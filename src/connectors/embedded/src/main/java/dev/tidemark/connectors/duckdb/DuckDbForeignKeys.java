package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.TableName;
import java.util.List;

/**
 * The foreign keys of a DuckDB file. They stay within a schema, and cannot form a cycle of tables.
 */
record DuckDbForeignKeys(JdbcSession session, TableName ownName) implements ForeignKeyCatalog {
  private static final String KEYS =
      "SELECT lower(schema_name), lower(table_name), lower(schema_name), lower(referenced_table),"
          + " 0, '' FROM duckdb_constraints() WHERE database_name = current_database() AND"
          + " constraint_type = 'FOREIGN KEY'";

  @Override
  public List<Key> keys() {
    return session.list(KEYS, Key::of);
  }
}
