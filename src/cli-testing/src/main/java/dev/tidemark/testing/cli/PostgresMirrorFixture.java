package dev.tidemark.testing.cli;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A mirror whose source and target are two PostgreSQL databases. */
public abstract class PostgresMirrorFixture extends MirrorFixture {
  protected PostgresDb sourceDb;
  protected PostgresDb targetDb;

  @BeforeEach
  protected void createDatabases() {
    sourceDb = PostgresServer.shared().newDatabase();
    targetDb = PostgresServer.shared().newDatabase();
    source = sourceDb.sql();
    target = targetDb.sql();
    cursorOf("timestamp");
    writeProject();
  }

  /** Makes the table anew, with another type of cursor. */
  protected void cursorOf(String type) {
    source.execute(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (id int PRIMARY KEY, v text, ts " + type + ")",
        "CREATE INDEX ON t (ts)");
  }

  /** Adds a row whose {@code v} is "a". */
  protected void insert(int id, String cursor) {
    source.execute(
        "INSERT INTO t VALUES ("
            + id
            + ", 'a', "
            + (cursor == null ? "NULL" : "'" + cursor + "'")
            + ")");
  }

  /** Adds the rows 1 to {@code count}. The cursor is an expression of {@code i}. */
  protected void fill(int count, String cursor) {
    source.execute(
        "INSERT INTO t SELECT i, 'a', " + cursor + " FROM generate_series(1, " + count + ") i",
        "ANALYZE t");
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  @Override
  protected String targetSettings() {
    return targetDb.settings();
  }

  @Override
  protected List<String> targetTables() {
    return target.rows("SELECT tablename FROM pg_tables");
  }

  @Override
  protected List<String> ledgerVersions() {
    return target.rows("SELECT xmin, epoch FROM tidemark_commits");
  }
}
