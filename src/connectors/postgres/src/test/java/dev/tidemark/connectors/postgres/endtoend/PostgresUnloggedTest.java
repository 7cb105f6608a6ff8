package dev.tidemark.connectors.postgres.endtoend;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run stops if a table has been outside the log for a while, and not after maintenance. */
class PostgresUnloggedTest extends PostgresLogFixture {
  private static final String ALL_TABLES = "CREATE PUBLICATION tidemark_src FOR ALL TABLES";
  private static final String PARTITIONED =
      """
      CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
      CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
      CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20);
      INSERT INTO t VALUES (1, 1)
      """;

  private void whileUnlogged(String table, String change) {
    commitEach(
        "ALTER TABLE " + table + " SET UNLOGGED", change, "ALTER TABLE " + table + " SET LOGGED");
  }

  /** A table with a text column has a TOAST table, which is evidence of another kind. */
  @ParameterizedTest
  @ValueSource(strings = {"text", "int"})
  void anUnloggedTimeStopsTheRunAndVacuumFullDoesNot(String type) {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v " + type + ")",
        ALL_TABLES,
        "INSERT INTO t VALUES (1, '1'), (2, '2')");
    run();
    assertFollows("VACUUM FULL t", "INSERT INTO t VALUES (3, '3')", "CLUSTER t USING t_pkey");
    assertFollows("BEGIN; SAVEPOINT s; UPDATE t SET v = '4'; COMMIT", "VACUUM FULL t");
    assertFollows("BEGIN; TRUNCATE t; INSERT INTO t VALUES (1, '5'), (2, '5'); COMMIT");
    whileUnlogged("t", "INSERT INTO t VALUES (4, '6')");
    commitEach("VACUUM FULL t");
    assertStopsUntilRefreshed("unlogged for a time");
    commitEach("UPDATE t SET v = '7'");
    whileUnlogged("t", "DELETE FROM t WHERE id = 1");
    assertStopsUntilRefreshed("unlogged for a time");
    whileUnlogged("t", "DELETE FROM t");
    assertStopsUntilRefreshed("unlogged for a time");
    assertFollows("VACUUM FULL t");
  }

  @Test
  void aMigrationThatRewritesTheTableOnlyWarns() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int)", ALL_TABLES, "INSERT INTO t VALUES (1, 1)");
    run();
    commitEach(
        "ALTER TABLE t ALTER v TYPE bigint",
        "ALTER TABLE t ALTER v SET NOT NULL",
        "INSERT INTO t VALUES (2, 2)");
    run().warns("TM526", "another type");
    assertSameRows();
  }

  @Test
  void aPartitionThatWasUnloggedOrDetachedStopsTheRun() {
    source.execute(PARTITIONED);
    setup();
    run();
    whileUnlogged("low", "INSERT INTO t VALUES (2, 2)");
    assertStopsUntilRefreshed("unlogged for a time");
    commitEach(
        "ALTER TABLE t DETACH PARTITION low",
        "DELETE FROM low WHERE id = 1",
        "ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10)");
    assertStopsUntilRefreshed("it was detached");
    commitEach(
        "CREATE UNLOGGED TABLE bulk PARTITION OF t FOR VALUES FROM (20) TO (30)",
        "INSERT INTO t VALUES (21, 3)",
        "ALTER TABLE bulk SET LOGGED");
    assertStopsUntilRefreshed("unlogged for a time");
    commitEach(
        "CREATE TABLE mid (LIKE t) PARTITION BY RANGE (id)",
        "CREATE TABLE leaf PARTITION OF mid DEFAULT",
        "INSERT INTO mid VALUES (31, 4)",
        "BEGIN; ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (30) TO (40); ALTER TABLE mid"
            + " RENAME TO late; COMMIT");
    assertStopsUntilRefreshed("attached with rows");
  }

  @Test
  void partitionsThatAreLoggedAsTheirRootAreStillWatched() {
    source.execute(
        PARTITIONED,
        "CREATE PUBLICATION tidemark_src FOR TABLE t WITH (publish_via_partition_root)");
    run();
    assertFollows("INSERT INTO t VALUES (2, 2)", "VACUUM FULL t");
    commitEach(
        "CREATE TABLE brief PARTITION OF t FOR VALUES FROM (20) TO (30)",
        "INSERT INTO t VALUES (21, 3)",
        "DROP TABLE brief");
    assertStopsUntilRefreshed("dropped or detached");
    commitEach("TRUNCATE t", "INSERT INTO t VALUES (3, 3), (11, 3)", "TRUNCATE high");
    assertStopsUntilRefreshed("truncated");
  }

  @Test
  void aTableThatLeftItsPublishedSchemaStopsTheRun() {
    assumeTrue(sourceDb.version() >= 15, "publications of schemas came with PostgreSQL 15");
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE SCHEMA aside",
        "CREATE PUBLICATION tidemark_src FOR TABLES IN SCHEMA public");
    run();
    assertFollows(
        "ALTER TABLE t RENAME TO u", "INSERT INTO u VALUES (1, 'a')", "ALTER TABLE u RENAME TO t");
    commitEach(
        "ALTER TABLE t SET SCHEMA aside",
        "INSERT INTO aside.t VALUES (2, 'b')",
        "ALTER TABLE aside.t SET SCHEMA public");
    assertStopsUntilRefreshed("moved to another schema");
  }

  @Test
  void aPublicationThatWasChangedAndChangedBackStopsTheRun() {
    assumeTrue(sourceDb.version() >= 15, "row filters came with PostgreSQL 15");
    source.execute(PARTITIONED, "CREATE PUBLICATION tidemark_src FOR TABLE low, high");
    run();
    String alter = "ALTER PUBLICATION tidemark_src ";
    commitEach(
        alter + "SET TABLE low WHERE (id > 5), high",
        "INSERT INTO t VALUES (2, 2)",
        alter + "SET TABLE low, high");
    assertStopsUntilRefreshed("dropped from the publication");
    commitEach(
        alter + "SET (publish = 'insert')",
        "DELETE FROM t WHERE id = 1",
        alter + "SET (publish = 'insert, update, delete, truncate')");
    assertStopsUntilRefreshed("publication was altered");
  }
}
