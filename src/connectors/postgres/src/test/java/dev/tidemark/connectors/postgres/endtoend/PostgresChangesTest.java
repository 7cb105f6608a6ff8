package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogSuite;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("postgres")
class PostgresChangesTest extends ChangeLogSuite {
  private static final String SLOT =
      " FROM pg_replication_slots WHERE database = current_database()";
  private static final String PARTITIONED =
      "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE low"
          + " PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high (v text, id int NOT"
          + " NULL); ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20)";

  private PostgresDb sourceDb;

  @Override
  protected Sql newSource() {
    sourceDb = PostgresServer.shared().newDatabase();
    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  @AfterEach
  void dropSlots() {
    sourceDb.dropSlots();
  }

  private void toasted() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, v text)",
        "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
        "INSERT INTO t SELECT i, 0, repeat('a', 50000) FROM generate_series(1, 3) i");
    setup();
    run();
  }

  @Test
  void case19ALargeValueThatAnUpdateLeftAloneIsIntact() {
    pipeline(ALL, MIRROR, HISTORY);
    toasted();
    commitEach(
        "UPDATE t SET n = 1",
        "UPDATE t SET v = repeat('b', 50000) WHERE id = 1",
        "UPDATE t SET n = 2 WHERE id = 1",
        "UPDATE t SET v = NULL WHERE id = 1",
        "DELETE FROM t WHERE id = 2");
    run().quietly();
    assertMirrored();
    assertThat(
        rows(
            "SELECT concat(id, n, left(v, 1), length(v)) FROM history WHERE id < 3 ORDER BY id,"
                + " valid_from"),
        is("10a50000 11a50000 11b50000 12b50000 12 20a50000 21a50000"));
    commitEach("UPDATE t SET id = 4 WHERE id = 3", "UPDATE t SET id = 5 WHERE id = 4");
    run().warns("TM526", "REPLICA IDENTITY FULL");
    assertMirrored();
  }

  @Test
  void sqlSeesALargeValueThatTheLogLeftOut() {
    pipeline("SELECT id, length(v) AS size, v FROM {{ source('src', 't') }} WHERE n > 0", MIRROR);
    toasted();
    commitEach("UPDATE t SET n = 1 WHERE id < 3", "DELETE FROM t WHERE id = 2");
    run().quietly();
    assertThat(rows("SELECT id, size, length(v) FROM copy"), is("1|50000|50000"));
  }

  @Test
  void case21ASlotThatWasMadeAgainStopsTheRun() {
    table("(1, 'a')", "(2, 'b')");
    run();
    String slot = source.value("SELECT slot_name" + SLOT);
    sourceDb.dropSlots();
    commit("INSERT INTO t VALUES (3, 'c')", "DELETE FROM t WHERE id = 1");
    tidemark("run").fails(1, "TM218", "is gone", "--full-refresh");
    run("--full-refresh");
    sourceDb.dropSlots();
    commit("INSERT INTO t VALUES (1, 'a')", "DELETE FROM t WHERE id = 3");
    source.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    tidemark("run").fails(1, "TM218", "made again", "--full-refresh");
    tidemark("cdc", "status").fails(1, "TM218");
    assertThat(copy(), is("2b 3c"));
    run("--full-refresh");
    assertThat(copy(), is("1a 2b"));
  }

  @Test
  void case22TheSlotMovesOnThoughTheTableIsQuiet() {
    table("(1, 'a')");
    run();
    source.execute(
        "CREATE TABLE other (v text)",
        "ALTER TABLE other ALTER v SET STORAGE PLAIN",
        "INSERT INTO other SELECT repeat('x', 4000) FROM generate_series(1, 25000)");
    String lag = "SELECT (pg_current_wal_lsn() - confirmed_flush_lsn)::bigint" + SLOT;
    assertThat(Long.valueOf(source.value(lag)), greaterThan(100_000_000L));
    runIdle().quietly();
    assertThat(Long.valueOf(source.value(lag)), lessThan(1_000_000L));
    source.execute("DROP TABLE other");
  }

  @Test
  void everyTypeComesFromTheLogAsItDoesFromASnapshot() {
    source.execute(
        "CREATE TYPE mood AS ENUM ('ok', 'a \"b\"')",
        "CREATE DOMAIN code AS char(4)",
        """
        CREATE TABLE t (id int PRIMARY KEY, a smallint, b bigint, c numeric(9,2), d numeric(38,18), e numeric, f real,
          g float8, h boolean, i code, j bytea, k date, l time, m timestamp, n timestamptz, o uuid, p json, q jsonb,
          r interval, s inet, u mood, w int[], x text[], y mood[], z timestamptz[], aa numeric[], ab inet[], ac box[],
          ad bit(3), ae money, af bytea[], ag boolean[], ah timetz, ai tsrange)\
        """);
    assertLogEqualsSnapshot(
        """
        INSERT INTO t VALUES
        (1, -32768, -9223372036854775808, -9999999.99, 99999999999999999999.999999999999999999, 1e50, 3.4028235e38,
          4.9e-324, true, 'a', '\\x00ff', '0044-03-15 BC', '24:00', '0044-03-15 01:02:03.5 BC', 'infinity', gen_random_uuid(),
          '{"a":  1}', '[1.10]', '1 mon -2 days 3 s', '10.0.0.1', 'a "b"', '{1,NULL}', '{"a,b","","NULL",NULL,"\\\\\\"é{"}',
          '{ok}', '{"2024-01-01 10:00+05"}', '{NaN,1.50}', '{::1}', '{(1,1),(0,0);(2,2),(0,0)}', '101', 1.5, '{"\\\\x01"}', '{t,f}', '10:00+03', '[2024-01-01,)'),
        (2, 7, 123456789012345678, 0.05, -0.5, 'NaN', 'NaN', '-Infinity', false, '', '', '12345-01-01', '01:02:03.000004',
          '2024-03-31 02:30:00.12', '1969-12-31 23:59:59.999999+00', NULL, NULL, NULL, NULL, '::1/64', NULL, '{}', '{}',
          NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)\
        """,
        "INSERT INTO t (id, k, m, n, f) VALUES (3, '2024-02-29', '-infinity', '2024-01-01', '-0')");
    entities(
        "t: {read: {columns: {id: int, h: varchar, i: varchar, s: varchar, m: varchar, c: varchar,"
            + " x: varchar}, sync: {mode: cdc}}}");
    target.execute("DROP TABLE copy");
    run("--full-refresh");
    List<String> snapshot = target.rows("SELECT c::text FROM copy c ORDER BY id");
    commit("UPDATE t SET a = 0");
    run().prints("0 updated");
    assertThat(target.rows("SELECT c::text FROM copy c ORDER BY id"), is(snapshot));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partitionsAreOneTable(boolean byRoot) {
    source.execute(
        PARTITIONED,
        "CREATE PUBLICATION pz_src FOR TABLE t WITH (publish_via_partition_root = " + byRoot + ")",
        "INSERT INTO t VALUES (1, 'a'), (11, 'b')");
    run();
    commitEach(
        "TRUNCATE t",
        "INSERT INTO t VALUES (2, 'c'), (12, 'd')",
        "UPDATE t SET id = 13 WHERE id = 2");
    run();
    commit(
        "CREATE TABLE top PARTITION OF t FOR VALUES FROM (20) TO (30)",
        "INSERT INTO t VALUES (21, 'e')");
    run().quietly();
    assertThat(copy(), is("12d 13c 21e"));
    assertStops("TRUNCATE top", "truncated");
    assertStops("DROP TABLE high", "dropped or detached");
    source.execute(
        "CREATE TABLE late (id int PRIMARY KEY, v text)", "INSERT INTO late VALUES (31, 'f')");
    assertStops(
        "ALTER TABLE t ATTACH PARTITION late FOR VALUES FROM (30) TO (40)", "attached with rows");
  }

  @Test
  void whatTheLogDoesNotTellStopsTheRun() {
    table("(1, 'a')");
    run();
    assertStops(
        "ALTER PUBLICATION tidemark_src DROP TABLE t; INSERT INTO t VALUES (2, 'b'); ALTER"
            + " PUBLICATION tidemark_src ADD TABLE t",
        "out of it");
    assertStops("ALTER TABLE t DROP v; ALTER TABLE t ADD v varchar(100)", "another column");
    assertStops(
        "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v varchar(100)); ALTER PUBLICATION"
            + " tidemark_src ADD TABLE t",
        "another table");
  }

  @Test
  void aRenamedColumnIsFollowed() {
    table("(1, 'a')");
    run();
    commitEach(
        "INSERT INTO t VALUES (2, 'b')",
        "ALTER TABLE t RENAME v TO w",
        "INSERT INTO t VALUES (3, 'c')");
    pipeline("SELECT id, w AS v FROM {{ source('src', 't') }}", MIRROR);
    run().quietly();
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void anEntityJoinsLaterWithAPublicationOfItsOwn() {
    table();
    run();
    commit("INSERT INTO t VALUES (1, 'a')");
    entities("t: {read: {sync: {mode: cdc}}}, u: {read: {publication: late, sync: {mode: cdc}}}");
    write(
        "pipelines/u.sql",
        "INSERT INTO " + MIRROR.replace("copy", "u") + ALL.replace("'t'", "'u'"));
    source.execute("CREATE TABLE u (id int PRIMARY KEY)");
    setup();
    run("u");
    commit("INSERT INTO u VALUES (5)");
    run();
    assertThat(copy() + rows("TABLE u"), is("1a5"));
  }

  @Test
  void allThatIsMissingIsListedAndSetupLeavesTheTableWritable() {
    source.execute(
        "CREATE TABLE t (id int, v text, g int GENERATED ALWAYS AS (id) STORED)",
        "CREATE ROLE plain LOGIN PASSWORD '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT ON t TO plain");
    edit("connections.yml", "user: postgres", "user: plain");
    tidemark("run")
        .fails(
            1,
            "TM217",
            "ALTER ROLE plain REPLICATION",
            sourceDb.version() < 18 ? "generated column 'g'" : "publish_generated_columns",
            "REPLICA IDENTITY FULL; CREATE PUBLICATION");
    tidemark("cdc", "setup").fails(1, "have an administrator run");
    entities("t: {read: {columns: {id: int, v: varchar}, sync: {mode: cdc}}}");
    setup();
    tidemark("run").fails(1, "no primary key");
    pipeline(ALL, MIRROR.replace("'delete'", "'ignore', keys: ['id']"));
    run();
    commitEach("INSERT INTO t VALUES (1, 'a')", "UPDATE t SET v = 'b'", "DELETE FROM t");
    run();
    assertThat(copy(), is("1b"));
  }
}
