package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A run on PostgreSQL makes progress, says what it waits for, or fails. It never hangs. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresWaitsTest extends ProjectFixture {
  private static final String SHORT = ", command_timeout_seconds: 2, connect_timeout_seconds: 2";
  private static final String ONE_TRY = ", retry: {max_attempts: 1}";
  private static final String MERGE = "strategy: 'merge', keys: ['id']";

  /** The end of the message for a lone COMMIT. The first byte is the last of its length, 11. */
  private static final String COMMIT = "\013COMMIT\0";

  private final PostgresDb source = PostgresServer.shared().newDatabase();
  private final PostgresDb target = PostgresServer.shared().newDatabase();
  private FreezingProxy proxy;

  @BeforeEach
  void createTheSource() throws IOException {
    proxy = new FreezingProxy(source.port());
    source
        .sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, note text)",
            "INSERT INTO t SELECT n, 'row ' || n || ';' FROM generate_series(1, 9000) n");
    write("project.yml", "name: p");
  }

  @AfterEach
  void closeTheProxy() throws IOException {
    proxy.close();
  }

  private String proxied(PostgresDb database) {
    return new PostgresDb(proxy.port(), database.name()).settings() + ", ssl_mode: disable";
  }

  private void project(String app, String mart, String sink) {
    write("connections.yml", "app: {" + app + "}\nmart: {" + mart + "}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('mart', 't', " + sink + ") }} FROM {{ source('app', 't') }}");
  }

  private void assertCopied() {
    String all = "SELECT * FROM t ORDER BY id";
    assertThat(target.sql().rows(all), is(source.sql().rows(all)));
  }

  @Test
  void aReadThatFreezesIsTriedAgain() {
    project(proxied(source) + SHORT, target.settings(), MERGE);
    proxy.freezeOneAt("row 8000;");

    run().warns("the server did not answer for 4 s; attempt 2 of 3 follows");

    assertCopied();
  }

  @Test
  @Tag("slow")
  @Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void withNoTimeoutSetADeadPeerIsStillNoticed() {
    project(proxied(source), target.settings(), MERGE);
    proxy.freezeOneAt("row 8000;");

    run().warns("TM533", "has had no answer", "the server did not answer for 90 s");

    assertCopied();
  }

  @Test
  @Tag("slow")
  @Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theServerEndsTheTransactionOfARunThatWasCutOffAtItsCommit() {
    project(source.settings(), proxied(target) + SHORT + ONE_TRY, MERGE);
    run();
    source.sql().execute("UPDATE t SET note = 'changed' WHERE id = 1");
    FaultInjector faults =
        new FaultInjector().before("publish", 1, () -> proxy.freezeAllAt(COMMIT));
    tidemark(faults, "run").fails(1, "the server did not answer");

    project(source.settings(), target.settings(), MERGE);
    run().warns("is waiting for a lock", "application tidemark, idle in transaction");

    assertCopied();
  }

  @Test
  void aStateStoreThatFreezesAtACommitIsTriedAgain() {
    write("project.yml", "name: p\nstate: {backend: postgres, connection: app}");
    project(proxied(source) + SHORT, target.settings(), "strategy: 'append', duplicates: 'accept'");

    FaultInjector faults =
        new FaultInjector().before("compareAndSet", 1, () -> proxy.freezeOneAt(COMMIT));
    tidemark(faults, "run").succeeds();

    assertThat(faults.allFired() && proxy.hasFrozen(), is(true));
    assertCopied();
  }

  @Test
  void aServerThatStaysSilentFailsTheRunAndTheNextOneLoads() {
    project(proxied(source) + SHORT + ONE_TRY, target.settings(), MERGE);
    proxy.freezeAllAt("row 8000;");
    tidemark("run").fails(1, "TM215", "the server did not answer");
    tidemark("run").fails(1, "cannot connect", "the server did not answer for 2 s");

    proxy.thaw();
    run();

    assertCopied();
  }

  @Test
  void aCommitThatFreezesIsTriedAgainAndAppendsEachRowOnce() {
    project(source.settings(), proxied(target) + SHORT, "strategy: 'append', duplicates: 'accept'");

    FaultInjector faults =
        new FaultInjector().before("publish", 1, () -> proxy.freezeOneAt(COMMIT));
    tidemark(faults, "run").succeeds().warns("the server did not answer");

    assertCopied();
  }

  @Test
  void aSlowQueryMayTakeLongerThanALoginOrALock() {
    source
        .sql()
        .execute(
            "ALTER TABLE t RENAME TO quick",
            "CREATE VIEW t AS SELECT * FROM quick WHERE (SELECT pg_sleep(4)) IS NOT NULL");
    String impatient = ", connect_timeout_seconds: 2, lock_timeout_seconds: 1";
    project(source.settings() + impatient, target.settings(), "strategy: 'replace'");

    run().quietly();

    assertThat(
        target.sql().rows("SELECT count(DISTINCT id), count(*) FROM t"), contains("9000|9000"));
  }

  @Test
  void aReplaceThatWaitsForAnOldReaderNamesItAndLetsNewReadersThrough() {
    project(source.settings(), target.settings(), "strategy: 'replace'");
    run();
    source.sql().execute("DELETE FROM t WHERE id > 5");
    CompletableFuture<Result> replace;
    String reader;
    try (Sql.Held old = target.sql().hold().execute("BEGIN", "SELECT FROM t LIMIT 1")) {
      reader = old.rows("SELECT pg_backend_pid()").get(0);
      replace = CompletableFuture.supplyAsync(this::run);
      for (int reads = 0; reads < 2; reads++) {
        awaitLockWait(target, replace);
        try (Sql.Held next = target.sql().hold().execute("SET lock_timeout = '15s'")) {
          assertThat(next.rows("SELECT count(*) FROM t"), contains("9000"));
        }
      }
    }

    replace.join().warns("TM533", "writing mart.t is waiting for a lock", "process " + reader);
    assertCopied();
  }

  @Test
  void aLedgerRowThatALostRunStillLocksIsNamedWithAFixThatWorks() {
    project(source.settings(), target.settings() + ", lock_timeout_seconds: 3" + ONE_TRY, MERGE);
    run();
    source.sql().execute("UPDATE t SET note = 'changed' WHERE id = 1");
    try (Sql.Held lost =
        target.sql().hold().execute("BEGIN", "UPDATE tidemark_commits SET epoch = epoch")) {
      String process = "process " + lost.rows("SELECT pg_backend_pid()").get(0);

      Result blocked =
          tidemark("run").fails(1, "gave up waiting for a lock that is held by " + process);

      target.sql().execute(PrintedFix.of(blocked.err(), "TM533").statements());
      run();
    }
    assertCopied();
  }

  @Test
  void aReadThatWaitsForAMigrationSaysSoAndThenLoads() {
    project(source.settings() + ", lock_timeout_seconds: 1", target.settings(), MERGE);
    CompletableFuture<Result> load;
    try (Sql.Held migration = source.sql().hold().execute("BEGIN", "LOCK TABLE t")) {
      load = CompletableFuture.supplyAsync(this::run);
      awaitLockWait(source, load);
      migration.execute("SELECT pg_sleep(4)", "COMMIT");
    }

    load.join().warns("TM533", "reading app.t is waiting for a lock", "pg_terminate_backend");
    assertCopied();
  }

  private static void awaitLockWait(PostgresDb database, CompletableFuture<Result> run) {
    try (Sql.Held watcher = database.sql().hold()) {
      while (watcher
          .rows(
              "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type"
                  + " = 'Lock'")
          .isEmpty()) {
        assertThat(run.isDone() ? run.join().toString() : "", run.isDone(), is(false));
        LockSupport.parkNanos(50_000_000);
      }
    }
  }
}
