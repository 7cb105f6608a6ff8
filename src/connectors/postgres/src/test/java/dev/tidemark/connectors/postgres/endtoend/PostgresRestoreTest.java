package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A server with another history stops the run. A restart, a crash and a clean failover do not. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresRestoreTest extends PostgresLogFixture {
  private static PostgresServer template;

  private final List<PostgresServer> servers = new ArrayList<>();
  private PostgresServer server;

  @BeforeAll
  static void makeAServerToCopy() {
    template = PostgresServer.start("fsync = off\nautovacuum = off\nshared_buffers = 16MB\n");
    template.stop("fast");
  }

  @Override
  protected Sql newSource() {
    try {
      use(template.copy().resume());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return source;
  }

  private void use(PostgresServer next) {
    servers.add(next);
    server = next;
    if (sourceDb != null) {
      edit("connections.yml", "port: " + sourceDb.port(), "port: " + next.port());
    }
    sourceDb = new PostgresDb(next.port(), "postgres");
    source = sourceDb.sql();
  }

  @Override
  @AfterEach
  protected void dropSlots() {
    servers.forEach(each -> each.stop("immediate"));
  }

  private void writePastTheStoredPosition() {
    source.execute(
        "CREATE TABLE filler AS SELECT n FROM generate_series(1, 20000) n",
        "SELECT pg_switch_wal()");
  }

  @Test
  void aRestoredCopyStopsEachTableThoughItsLogHasGrown() throws IOException {
    entities("t: {read: {sync: {mode: cdc}}}, u: {read: {sync: {mode: cdc}}}");
    write(
        "pipelines/u.sql",
        "INSERT INTO " + MIRROR.replace("copy", "u") + ALL.replace("'t'", "'u'"));
    source.execute("CREATE TABLE u (id int PRIMARY KEY)");
    table("(1, 'a')");
    run();
    server.stop("fast");
    PostgresServer backup = server.copy();
    server.resume();
    // The position is then at the end of a segment, where both histories have only zeros.
    commitEach(
        "INSERT INTO t VALUES (2, 'lost')", "INSERT INTO u VALUES (2)", "SELECT pg_switch_wal()");
    run().quietly();
    use(backup.resume());
    commitEach("INSERT INTO t VALUES (3, 'new')", "SELECT pg_switch_wal()");
    writePastTheStoredPosition();
    tidemark("run", "t").fails(1, "TM218", "restored from a copy");
    // This moves the slot up to the position of the other table.
    run("t", "--full-refresh");
    assertThat(copy(), is("1a 3new"));
    tidemark("cdc", "status").fails(1, "TM218", "src.u", "restored from a copy");
    assertStopsUntilRefreshed("restored from a copy");
    assertThat(rows("TABLE u"), is(""));
  }

  @Test
  void aCopyFromBeforeTheLastSnapshotStopsTheRun() throws IOException {
    table("(1, 'a')");
    run();
    server.stop("fast");
    PostgresServer backup = server.copy();
    server.resume();
    commit("INSERT INTO t VALUES (2, 'lost')");
    run("--full-refresh");
    use(backup.resume());
    writePastTheStoredPosition();
    assertStopsUntilRefreshed("restored from a copy");
  }

  @Test
  void aRestartACrashAndACleanFailoverAreNoGap() throws IOException {
    table("(1, 'a')");
    run();
    assertFollows("INSERT INTO t VALUES (2, 'b')");
    server.stop("fast");
    PostgresServer standby = server.standby();
    PostgresServer behind = server.standby();
    servers.addAll(List.of(standby, behind));
    server.resume();
    standby.resume();
    assertFollows("INSERT INTO t VALUES (3, 'c')");
    server.stop("immediate");
    server.resume();
    assertFollows("DELETE FROM t WHERE id = 1", "SELECT pg_switch_wal()", "UPDATE t SET v = 'd'");
    String caughtUp =
        "SELECT 1 FROM pg_stat_replication WHERE flush_lsn >= '"
            + source.value("SELECT pg_current_wal_lsn()")
            + "'";
    while (source.rows(caughtUp).isEmpty()) {
      LockSupport.parkNanos(50_000_000);
    }
    server.stop("fast");
    standby.promote();
    use(standby);
    assertFollows("SELECT pg_switch_wal()", "INSERT INTO t VALUES (4, 'e')");
    assertFollows("INSERT INTO t VALUES (5, 'f')");

    server.stop("fast");
    behind.resume().promote();
    use(behind);
    commitEach(
        "UPDATE t SET v = 'x'",
        "SELECT pg_switch_wal()",
        "UPDATE t SET v = 'y'",
        "SELECT pg_switch_wal()");
    writePastTheStoredPosition();
    assertStopsUntilRefreshed("a standby that was behind");
  }

  @Test
  void slotsAreMadeForFailoverAndARunSaysWhenAStandbyHoldsItUp() {
    assumeTrue(sourceDb.version() >= 17, "failover slots came with PostgreSQL 17");
    String slot = " FROM pg_replication_slots WHERE slot_type = 'logical'";
    table("(1, 'a')");
    run();
    assertThat(source.value("SELECT failover" + slot), is("t"));
    String name = source.value("SELECT slot_name" + slot);
    sourceDb.dropSlots();
    source.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
    run("--full-refresh");
    assertFollows("INSERT INTO t VALUES (2, 'b')");
    assertThat(source.value("SELECT failover" + slot), is("t"));

    commitEach(
        "SELECT pg_create_physical_replication_slot('away', true)",
        "ALTER SYSTEM SET synchronized_standby_slots = 'away'",
        "SELECT pg_reload_conf()",
        "INSERT INTO t VALUES (3, 'c')");
    CompletableFuture<Result> waiting = CompletableFuture.supplyAsync(this::run);
    String hasWaited =
        "SELECT 1 FROM pg_stat_activity WHERE backend_type = 'walsender' AND now() - backend_start"
            + " > '7 s'";
    while (!waiting.isDone() && source.rows(hasWaited).isEmpty()) {
      LockSupport.parkNanos(200_000_000);
    }
    commitEach("ALTER SYSTEM RESET synchronized_standby_slots", "SELECT pg_reload_conf()");
    waiting.join().warns("TM533", "synchronized_standby_slots");
    assertSameRows();
  }

  /** Roles and settings belong to a whole server, so this needs one of its own too. */
  @Test
  void onRdsTheAdviceIsWhatRdsAllows() {
    source.execute(
        "CREATE ROLE rds_replication",
        "CREATE ROLE app LOGIN PASSWORD '" + PostgresServer.PASSWORD + "'",
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "ALTER TABLE t OWNER TO app",
        "CREATE PUBLICATION tidemark_src FOR TABLE t",
        "ALTER SYSTEM SET wal_level = replica");
    server.stop("fast");
    server.resume();
    edit("connections.yml", "user: postgres", "user: app");
    Result refused =
        tidemark("cdc", "setup").fails(1, "rds.logical_replication = 1", "parameter group");
    assertThat(refused.err(), not(containsString("ALTER ")));
    source.execute(PrintedFix.all(refused.err(), "TM217").get(1).statements());
    source.execute("ALTER SYSTEM RESET wal_level");
    server.stop("fast");
    server.resume();
    setup();
    assertThat(source.value("SELECT pg_has_role('app', 'rds_replication', 'member')"), is("t"));
  }
}
