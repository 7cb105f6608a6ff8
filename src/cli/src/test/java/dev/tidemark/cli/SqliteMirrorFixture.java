package dev.tidemark.cli;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.MirrorFixture;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A mirror whose source and target are two SQLite files, for tests that need no server. */
abstract class SqliteMirrorFixture extends MirrorFixture {
  @BeforeEach
  void createDatabases() {
    source = Sql.sqlite(folder.resolve("source.db"));
    target = Sql.sqlite(folder.resolve("target.db"));
    source.execute(
        "CREATE TABLE t (id integer PRIMARY KEY, v text, ts timestamp)",
        "CREATE INDEX by_cursor ON t (ts)");
    writeProject();
  }

  /** Adds a row whose {@code v} is "a". */
  void insert(int id, String cursor) {
    source.execute("INSERT INTO t VALUES (" + id + ", 'a', datetime('" + cursor + "'))");
  }

  /** Adds the rows 1 to {@code count}. The cursor is an expression of {@code i}. */
  void fill(int count, String cursor) {
    source.execute(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
            + count
            + ") INSERT INTO t SELECT i, 'a', "
            + cursor
            + " FROM n");
  }

  @Override
  protected String sourceSettings() {
    return "connector: sqlite, path: source.db";
  }

  @Override
  protected String targetSettings() {
    return "connector: sqlite, path: target.db";
  }

  @Override
  protected List<String> targetTables() {
    return target.rows("SELECT name FROM sqlite_schema");
  }

  @Override
  protected List<String> ledgerVersions() {
    return target.rows("SELECT * FROM tidemark_commits");
  }
}
