package dev.tidemark.connectors.mysql;

import java.util.List;

/**
 * What SHOW CREATE TABLE says about a table, beyond its columns.
 *
 * @param isPlain false for a view, and for a table that keeps versions of its own
 * @param engine in lower case
 * @param charset the default for new columns
 * @param hasOldTimes whether a column is in the format of MySQL 5.5
 */
record TableDescription(
    boolean isPlain, String engine, String charset, boolean hasOldTimes, List<CascadingKey> keys) {
  static TableDescription of(String definition, String schema) {
    SqlTokens in = new SqlTokens(SqlTokens.split(definition, true, true));
    if (!in.accept("CREATE", "TABLE")) {
      return new TableDescription(false, "", "", false, List.of());
    }
    in.next();
    List<CascadingKey> keys =
        in.list().stream().flatMap(item -> CascadingKey.read(item, schema).stream()).toList();
    SqlTokens engine = in.copy();
    engine.seek("ENGINE", "=");
    SqlTokens charset = in.copy();
    charset.seek("CHARSET", "=");
    return new TableDescription(
        !in.seek("WITH", "SYSTEM", "VERSIONING"),
        engine.nextWord(),
        ColumnType.charsetName(charset.nextWord()),
        definition.contains(" /* mariadb-5.3 */")
            || definition.contains(" /* 5.5 binary format */"),
        keys);
  }
}
