package dev.tidemark.connectors.postgres.endtoend;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.PgBouncer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code cdc setup} leaves the application able to write, and its advice works. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresLogSetupTest extends PostgresLogFixture {
  private static final String STORED = "v int, w int GENERATED ALWAYS AS (v * 2) STORED";
  private static final String KEEPS_DELETED = MIRROR.replace("'delete'", "'ignore', keys: ['id']");
  private static final String[] WRITES = {
    "INSERT INTO t (id, v) VALUES (8, 1), (9, 1)",
    "UPDATE t SET v = 2",
    "DELETE FROM t WHERE id = 9"
  };

  /** Checks that setup refuses the table, runs nothing, and leaves it writable. */
  private Result assertRefused(String... texts) {
    String catalog =
        "SELECT relreplident::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND"
            + " relkind = 'r' UNION ALL SELECT pubname || tablename FROM pg_publication_tables"
            + " ORDER BY 1";
    List<String> before = source.rows(catalog);
    Result refused = tidemark("cdc", "setup").fails(1, texts);
    assertThat(source.rows(catalog), is(before));
    return refused;
  }

  private String role(String options) {
    String role = "role_of_" + sourceDb.name();
    source.execute(
        "CREATE ROLE "
            + role
            + " LOGIN "
            + options
            + " PASSWORD '"
            + PostgresServer.PASSWORD
            + "'");
    edit(
        "connections.yml",
        sourceSettings(),
        sourceSettings().replace("user: postgres", "user: " + role));
    return role;
  }

  @Test
  void aStoredGeneratedColumnIsPublishedWhereTheServerCan() {
    pipeline(ALL, KEEPS_DELETED);
    source.execute("CREATE TABLE t (id int, " + STORED + ")");
    if (sourceDb.version() < 18) {
      assertRefused("generated column 'w'", "list the others under 'columns'");
      entities("t: {read: {columns: {id: int, v: int}, sync: {mode: cdc}}}");
    }
    setup();
    run();
    commitEach(WRITES);
    run().quietly();
    assertThat(
        rows("TABLE copy ORDER BY id"), is(sourceDb.version() < 18 ? "8|2 9|2" : "8|2|4 9|2|4"));
  }

  @Test
  void aVirtualColumnInAKeylessTableIsRefusedThoughItIsNotRead() {
    assumeTrue(sourceDb.version() >= 18, "virtual columns came with PostgreSQL 18");
    entities("t: {read: {columns: {id: int, v: int}, sync: {mode: cdc}}}");
    source.execute("CREATE TABLE t (id int, v int, w int GENERATED ALWAYS AS (v * 2) VIRTUAL)");
    assertRefused("generated column 'w'", "give the table a primary key");
    commitEach(WRITES);
    source.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
    setup();
    run();
    commitEach("UPDATE t SET v = 3");
    run();
    assertThat(copy(), is("83"));
  }

  @Test
  void anOlderPublicationIsGivenGeneratedColumnsOnlyIfNoOtherTableIsInIt() {
    assumeTrue(sourceDb.version() >= 18, "generated columns can be published from PostgreSQL 18");
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, " + STORED + ")",
        "CREATE TABLE other (id int PRIMARY KEY)",
        "CREATE PUBLICATION tidemark_src FOR TABLE other");
    assertRefused("leaves out the generated column 'w'", "name a new publication");
    source.execute("ALTER PUBLICATION tidemark_src DROP TABLE other");
    setup();
    run();
    assertFollows(WRITES);
  }

  @Test
  void aColumnListThatWouldBlockUpdatesIsRefused() {
    assumeTrue(sourceDb.version() >= 15, "column lists came with PostgreSQL 15");
    source.execute(
        "CREATE TABLE t (id int, v int)", "CREATE PUBLICATION tidemark_src FOR TABLE t (id, v)");
    assertRefused("only some rows or columns", "name a new publication");
  }

  @Test
  void aPartitionThatIsLoggedAsItsRootNeedsAPublicationOfItsOwn() {
    source.execute(
        "CREATE TABLE root (id int PRIMARY KEY, v int) PARTITION BY RANGE (id)",
        "CREATE TABLE t PARTITION OF root DEFAULT",
        "CREATE PUBLICATION tidemark_src FOR TABLE root WITH (publish_via_partition_root)");
    assertRefused("as changes to public.root", "name a new publication");
    entities("t: {read: {publication: own, sync: {mode: cdc}}}");
    setup();
    run();
    assertFollows(WRITES);
  }

  @Test
  void aDroppedIdentityIndexAndChildrenGetAnIdentity() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE UNIQUE INDEX gone ON t (id)",
        "ALTER TABLE t REPLICA IDENTITY USING INDEX gone",
        "DROP INDEX gone",
        "CREATE TABLE keyless () INHERITS (t)",
        "CREATE TABLE keyed (n serial PRIMARY KEY) INHERITS (t)",
        "INSERT INTO keyless VALUES (1, 1); INSERT INTO keyed VALUES (2, 1)");
    source.execute(
        PrintedFix.of(assertRefused("identity of keyed lacks the key").err(), "TM217")
            .statements());
    setup();
    run();
    assertFollows(WRITES);
  }

  @Test
  void setupWarnsThatANewPartitionOfAKeylessTableWillRefuseUpdates() {
    pipeline(ALL, KEEPS_DELETED);
    source.execute("CREATE TABLE t (id int, v int) PARTITION BY RANGE (id)");
    Result warned =
        tidemark("cdc", "setup").succeeds().warns("TM534", "a new partition will refuse updates");
    run();
    commit(
        "CREATE TABLE new_partition PARTITION OF t DEFAULT",
        PrintedFix.of(warned.err(), "TM534").statements()[0]);
    commitEach(WRITES);
    run().quietly();
    assertThat(copy(), is("82 92"));
  }

  @Test
  void anAdministratorCanRunTheStatementsForEighteenTables() {
    List<String> names =
        IntStream.range(1, 18)
            .mapToObj(n -> "t" + n)
            .collect(Collectors.toCollection(ArrayList::new));
    names.add("t");
    entities(
        names.stream().map(name -> name + ": {read: {sync: {mode: cdc}}}").collect(joining(", ")));
    for (String name : names) {
      source.execute(
          "CREATE TABLE "
              + name
              + " (id int "
              + (name.endsWith("1") ? "" : "PRIMARY KEY")
              + ", v int)");
      if (!name.equals("t")) {
        write(
            "pipelines/" + name + ".sql",
            "INSERT INTO "
                + KEEPS_DELETED.replace("copy", name)
                + ALL.replace("'t'", "'" + name + "'"));
      }
    }
    source.execute("GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + role(""));
    PrintedFix.all(assertRefused("have an administrator run").err(), "TM217")
        .forEach(fix -> source.execute(fix.statements()));
    setup();
    assertThat(source.value("SELECT count(*) FROM pg_publication_tables"), is("18"));
    run("t");
    commitEach(WRITES);
    run("t").quietly();
    assertSameRows();
  }

  @Test
  void anOwnerWhoMayNotPublishChangesNothing() {
    source.execute(
        "CREATE TABLE t (id int, v int) PARTITION BY RANGE (id)",
        "CREATE TABLE p PARTITION OF t DEFAULT");
    String role = role("REPLICATION");
    source.execute("ALTER TABLE t OWNER TO " + role, "ALTER TABLE p OWNER TO " + role);
    assertRefused("permission denied for database");
  }

  @Test
  void aPoolerThatPassesNoReplicationIsNamedBeforeTheSnapshot() throws IOException {
    assumeTrue(PgBouncer.isAvailable());
    table("(1, 'a')");
    try (PgBouncer pooler = new PgBouncer(sourceDb.port(), 2)) {
      String pooled = pooler.through(sourceDb).settings();
      assumeFalse(passesReplication(pooler.through(sourceDb)), "PgBouncer passes it on from 1.23");
      edit("connections.yml", sourceSettings(), pooled);
      tidemark("cdc", "setup").fails(1, "TM217", "pooler");
      tidemark("run").fails(1, "TM217", "pooler", "'host' and 'port'");
      assertThat(rows("SELECT to_regclass('copy')"), is("NULL"));
      assertThat(
          source.value(
              "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()"),
          is("0"));
      edit("connections.yml", pooled, sourceSettings());
    }
    assertFollows();
  }

  private static boolean passesReplication(PostgresDb database) {
    String mode = "&replication=database&preferQueryMode=simple&assumeMinServerVersion=9.4";
    try {
      return !new Sql(database.sql().url() + mode, "SELECT 1").rows("IDENTIFY_SYSTEM").isEmpty();
    } catch (IllegalStateException refused) {
      return false;
    }
  }

  /**
   * The text is in the log's bytes, which are read for their checksum. The id is spelled out only
   * in the changes.
   */
  @ParameterizedTest
  @ValueSource(strings = {"freezes", "987654321"})
  void aFrozenStreamIsGivenUpAndReadAgain(String frozen) throws IOException {
    table("(1, 'a')");
    try (FreezingProxy proxy = new FreezingProxy(sourceDb.port())) {
      edit(
          "connections.yml",
          sourceSettings(),
          new PostgresDb(proxy.port(), sourceDb.name()).settings()
              + ", ssl_mode: disable, command_timeout_seconds: 3");
      run();
      commit("INSERT INTO t VALUES (987654321, 'freezes')");
      proxy.freezeOneAt(frozen);

      run().warns("the server did not answer for 5 s");
      assertSameRows();
    }
  }

  /** A transaction in any database holds up every new slot of a server, so this has its own. */
  @Test
  @Tag("slow")
  void makingTheSlotSaysWhichTransactionItWaitsFor() {
    PostgresServer server = PostgresServer.start("fsync = off\n");
    PostgresDb own = server.newDatabase();
    edit("connections.yml", sourceSettings(), own.settings() + ", lock_timeout_seconds: 1");
    source = own.sql();
    table("(1, 'a')");
    try (Sql.Held old = source.hold().execute("BEGIN", "INSERT INTO t VALUES (2, 'b')")) {
      CompletableFuture<Result> waiting = CompletableFuture.supplyAsync(this::run);
      String hasWaited =
          "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND now() - query_start >"
              + " '8 s'";
      while (!waiting.isDone() && source.rows(hasWaited).isEmpty()) {
        LockSupport.parkNanos(200_000_000);
      }
      old.execute("COMMIT");
      waiting.join().warns("TM533", "process " + old.rows("SELECT pg_backend_pid()").get(0));
      assertSameRows();
    } finally {
      server.stop("immediate");
    }
  }
}
