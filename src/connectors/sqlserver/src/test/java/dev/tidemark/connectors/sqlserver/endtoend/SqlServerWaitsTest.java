package dev.tidemark.connectors.sqlserver.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A SQL Server that is silent, asleep or locked. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SqlServerWaitsTest extends SqlServerFixture {
  private static final String EVERY_ROW = "1|a|10 2|b|20 3|c|30";
  private static final String ONE_ATTEMPT = ", retry: {max_attempts: 1}";

  private static String through(int port, SqlServerDb db) {
    return db.settings().replace("port: " + db.port(), "port: " + port);
  }

  @Test
  void aLoginToASilentPeerEndsAtTheConnectTimeout() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      connect(
          through(silent.getLocalPort(), erpDb) + ", connect_timeout_seconds: 1" + ONE_ATTEMPT,
          "",
          martDb.settings());
      tidemark("run").fails(1, "cannot connect to 'erp'");
    }
  }

  @Test
  void aStatementMayTakeLongerThanTheConnectTimeout() {
    erp.execute("CREATE PROCEDURE p AS WAITFOR DELAY '00:00:02'; SELECT * FROM t");
    connect(
        erpDb.settings() + ", connect_timeout_seconds: 1" + ONE_ATTEMPT,
        "procedure: p",
        martDb.settings());
    run();
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aDatabaseThatIsWakingUpIsWaitedFor() {
    connect(erpDb.settings() + ONE_ATTEMPT, "", martDb.settings());
    // The driver itself tries a second time at once.
    SqlServer.shared().failLogins(erpDb, 40_613, 615);
    run().warns("TM533", "trying again in 5 s");
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aWriteThatFreezesIsEndedOnTheServerAndTriedAgain() throws IOException {
    run();
    erp.execute("UPDATE t SET v = 'new' WHERE id = 1");
    try (FreezingProxy proxy = new FreezingProxy(martDb.port())) {
      connect(
          erpDb.settings(),
          "",
          through(proxy.port(), martDb) + ", command_timeout_seconds: 2, retry: {base_delay: 1ms}");
      proxy.freezeOneAt(
          new String(
              "MERGE INTO".getBytes(StandardCharsets.UTF_16LE), StandardCharsets.ISO_8859_1));
      run().warns("attempt 2");
    }
    assertThat(copy(), is("1|new|10 2|b|20 3|c|30"));
  }

  @Test
  void aWriteThatWaitsForALockNamesItsHolder() {
    run();
    erp.execute("UPDATE t SET v = 'new' WHERE id = 1");
    connect(erpDb.settings(), "", martDb.settings() + ", lock_timeout_seconds: 3" + ONE_ATTEMPT);
    try (Sql.Held holder = mart.hold().execute("BEGIN TRANSACTION", "UPDATE copy SET n = 0")) {
      String kill = "KILL " + holder.rows("SELECT @@SPID").get(0);
      tidemark("run").fails(1, "waiting for a lock that is held by session", kill);
      mart.execute(kill);
      run();
    }
    assertThat(copy(), is("1|new|10 2|b|20 3|c|30"));
  }
}
