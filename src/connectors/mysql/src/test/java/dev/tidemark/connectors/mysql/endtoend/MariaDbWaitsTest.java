package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A run on MariaDB or MySQL makes progress, says what it waits for, or fails. It never hangs. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MariaDbWaitsTest extends BinlogFixture {
  private static final String SHORT = ", command_timeout_seconds: 2, ssl_mode: disable";
  private static final String MERGE =
      "{{ sink('dst', 'copy', strategy: 'merge', keys: ['id'], schema_policy: 'additive') }}";

  private void connect(String from, String to, String mode) {
    write(
        "connections.yml",
        "src: {"
            + from
            + ", entities: {t: {read: {sync: {mode: "
            + mode
            + "}}}}}\ndst: {"
            + to
            + "}");
  }

  @Test
  void aSnapshotOrABinlogThatFreezesIsReadAgain() throws IOException {
    table("(1, 'in the snapshot')");
    try (FreezingProxy proxy = new FreezingProxy(server.port())) {
      connect(
          new MariaDb(proxy.port(), sourceDb.name()).settings() + SHORT,
          targetDb.settings(),
          "cdc");
      proxy.freezeOneAt("in the snapshot");
      run().warns("the server did not answer for 4 s");
      commit("INSERT INTO t VALUES (2, 'in the binlog')");
      proxy.freezeOneAt("in the binlog");
      run().warns("the server sent nothing for 4 s");
    }
    assertThat(copy(), is("1in the snapshot 2in the binlog"));
  }

  @Test
  void aCommitThatFreezesIsEndedAndTriedAgain() throws IOException {
    MariaDb mart = server.newDatabase();
    table("(1, 'a')");
    pipeline(ALL, "{{ sink('dst', 'copy', strategy: 'append', duplicates: 'accept') }}");
    try (FreezingProxy proxy = new FreezingProxy(server.port())) {
      connect(sourceSettings(), new MariaDb(proxy.port(), mart.name()).settings() + SHORT, "full");
      FaultInjector faults =
          new FaultInjector().before("publish", 1, () -> proxy.freezeOneAt("\3COMMIT"));
      tidemark(faults, "run").succeeds().warns("the server did not answer");
    }
    assertThat(mart.sql().value("SELECT * FROM copy"), is("1|a"));
  }

  private MariaDb loadedMart(String settings) {
    MariaDb mart = server.newDatabase();
    table("(1, 'a')");
    pipeline(ALL, MERGE);
    connect(sourceSettings(), mart.settings() + settings, "full");
    run();
    return mart;
  }

  @Test
  void anAlterThatWaitsForAnOldReaderNamesItAndLetsNewReadersThrough() {
    Sql mart = loadedMart("").sql();
    source.execute("ALTER TABLE t ADD n int DEFAULT 7");
    CompletableFuture<Result> load;
    String reader;
    try (Sql.Held old = mart.hold().execute("BEGIN", "SELECT * FROM copy")) {
      reader = old.rows("SELECT CONNECTION_ID()").get(0);
      load = CompletableFuture.supplyAsync(this::run);
      for (int reads = 0; reads < 3; reads++) {
        awaitLockWait(load);
        try (Sql.Held next = mart.hold().execute("SET lock_wait_timeout = 10")) {
          assertThat(next.rows("SELECT * FROM copy"), is(List.of("1|a")));
        }
      }
    }
    load.join()
        .warns("TM533", "waiting for a lock", "connection " + reader + " (user 'tide', idle)");
    assertThat(mart.value("SELECT * FROM copy"), is("1|a|7"));
  }

  @Test
  void aLedgerRowThatALostRunStillLocksIsNamed() {
    Sql mart = loadedMart(", lock_timeout_seconds: 3, retry: {max_attempts: 1}").sql();
    source.execute("UPDATE t SET v = 'b'");
    try (Sql.Held lost =
        mart.hold().execute("BEGIN", "SELECT * FROM tidemark_commits FOR UPDATE")) {
      String connection = "connection " + lost.rows("SELECT CONNECTION_ID()").get(0);
      Result blocked = tidemark("run").fails(1, "gave up waiting for a lock", connection);
      if (MariaDbServer.isMySql()) {
        // The test's server has no performance schema, so the blocker is only a guess.
        lost.execute("ROLLBACK");
      } else {
        mart.execute(PrintedFix.of(blocked.err(), "TM533").text().replaceFirst(".* KILL", "KILL"));
      }
      run();
    }
    assertThat(mart.value("SELECT * FROM copy"), is("1|b"));
  }

  private void awaitLockWait(CompletableFuture<Result> run) {
    try (Sql.Held watcher = source.hold()) {
      while (watcher
          .rows("SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock'")
          .isEmpty()) {
        assertThat(run.isDone() ? run.join().toString() : "", run.isDone(), is(false));
        LockSupport.parkNanos(50_000_000);
      }
    }
  }
}
