package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Settings of a server, and things that happen to it, by which its binlog can miss changes. */
class BinlogServerTest extends BinlogFixture {
  private static final String RESET =
      MariaDbServer.isMySql() ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER";

  private void assertStatusFails(String health, String cause) {
    Result status = tidemark("cdc", "status").fails(1, cause);
    status.prints(health);
  }

  @Test
  void aReplicaMustLogWhatItApplies() throws IOException {
    table("(1, 'a')");
    Sql primary = source;
    try (MariaDbServer replica =
        MariaDbServer.startWithBinlog("--server-id=2", "--log-slave-updates=OFF")) {
      sourceDb = new MariaDb(replica.port(), sourceDb.name());
      new MariaDb(replica.port(), "mysql").sql().execute("CREATE DATABASE " + sourceDb.name());
      source = sourceDb.sql();
      entities("t: {read: {sync: {mode: cdc}}}");
      table("(1, 'a')");
      connectWithGrants("SELECT ON *");
      replicateFrom(primary);
      tidemark("run").fails(1, "TM217", "is a replica that does not log what it applies");
      assertStatusFails("not ready", "updates is OFF");
      assertThat(rows("SELECT to_regclass('copy')"), is("NULL"));

      if (!MariaDbServer.isMySql()) {
        // This account cannot see a replica that is stopped.
        source.execute("STOP REPLICA");
        applyOnReplica(primary, "UPDATE t SET v = 'b'");
        source.execute("STOP REPLICA");
        run();
        applyOnReplica(primary, "UPDATE t SET v = 'c'");
        source.execute("STOP REPLICA");
        assertStops("applied another server's changes");
      }

      replica.restart("--log-slave-updates=ON");
      run();
      applyOnReplica(primary, "UPDATE t SET v = 'd'");
      run();
      assertThat(copy(), is("1d"));
    }
  }

  private static String[] head(Sql primary) {
    List<String> files = primary.rows("SHOW BINARY LOGS");
    return files.get(files.size() - 1).split("\\|", -1);
  }

  private void replicateFrom(Sql primary) {
    String[] head = head(primary);
    String change =
        "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = "
            + server.port()
            + ", MASTER_USER = 'tide', MASTER_PASSWORD = '"
            + PostgresServer.PASSWORD
            + "', MASTER_LOG_FILE = '"
            + head[0]
            + "', MASTER_LOG_POS = "
            + head[1];
    source.execute(
        MariaDbServer.isMySql()
            ? change.replace("MASTER TO", "REPLICATION SOURCE TO").replace("MASTER", "SOURCE")
                + ", SOURCE_SSL = 1"
            : change + ", MASTER_USE_GTID = no");
    applyOnReplica(primary, "UPDATE t SET v = 'z'");
  }

  private void applyOnReplica(Sql primary, String change) {
    primary.execute(change);
    String[] head = head(primary);
    source.execute("START REPLICA", "DO MASTER_POS_WAIT('" + head[0] + "', " + head[1] + ", 60)");
    assertThat(source.rows("SELECT * FROM t"), is(primary.rows("SELECT * FROM t")));
  }

  @Test
  void aRestoredCopyStopsTheRunButARestartDoesNot() throws IOException {
    table("(1, 'a')");
    run();
    server.backUp();
    commit("INSERT INTO t VALUES (2, 'lost')");
    run().quietly();
    server.restore();
    commitEach("INSERT INTO t VALUES (3, 'else')", "INSERT INTO t VALUES (4, 'more')");
    assertStatusFails("gap", "restored from a copy");
    assertStops("restored from a copy");
    server.restart("--server-id=7");
    commit("INSERT INTO t VALUES (5, 'e')");
    run().quietly();
    assertThat(copy(), is("1a 3else 4more 5e"));
  }

  /** A machine that is restored with its memory goes on writing in the very same file. */
  @Test
  void otherEventsAtTheStoredPositionStopTheRun() {
    table("(1, 'a')");
    String sameFile = "SET timestamp = 1700000000; " + RESET + "; SET timestamp = DEFAULT";
    commitEach(sameFile);
    run();
    commit("INSERT INTO t VALUES (2, 'b')");
    run();
    commitEach(sameFile, "INSERT INTO t VALUES (3, 'c')", "INSERT INTO t VALUES (4, 'd')");
    assertStops("not the one that was read");
  }

  @Test
  void aDatabaseThatWasFilteredOutNeedsANewSnapshot() throws IOException {
    table("(1, 'a')");
    run();
    server.restart("--binlog-ignore-db=" + sourceDb.name());
    try {
      commit("INSERT INTO t VALUES (2, 'b')");
      assertStatusFails("not ready", "leaves out the database");
    } finally {
      server.restart();
    }
    assertStops("leaves out the database");
  }

  @Test
  void aReaderWithInnodbReadOnlyIsTakenForAReplica() throws IOException {
    table("(1, 'a')");
    server.restart("--innodb-read-only=1", "--skip-log-bin");
    try {
      tidemark("run").fails(1, "TM217", "innodb_read_only");
      entities("t: {read: {sync: {mode: incremental, cursor: id}}}");
      pipeline(ALL, "{{ sink('dst', 'copy', strategy: 'merge', keys: ['id']) }}");
      run().warns("TM511", "replica");
      assertThat(copy(), is("1a"));
    } finally {
      server.restart();
    }
  }

  @Test
  void aServerThatSpeaksOnlyTls13GivesItsBinlog() throws IOException {
    assumeTrue(MariaDbServer.isMySql(), "only MySQL makes a certificate for itself");
    table("(1, 'a')");
    edit("connections.yml", sourceSettings(), sourceSettings() + ", ssl_mode: require");
    server.restart("--tls-version=TLSv1.3");
    try {
      run();
      commit("INSERT INTO t VALUES (2, 'b')");
      run().quietly();
    } finally {
      server.restart();
    }

    assertThat(copy(), is("1a 2b"));
  }

  /** The table and the procedure are made as Amazon's manual describes them. */
  @Test
  void rdsGetsItsOwnAdviceAndRetention() {
    table("(1, 'a')");
    source.execute(
        "CREATE TABLE mysql.rds_configuration (name varchar(100), value varchar(100))",
        "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)",
        "CREATE PROCEDURE mysql.rds_set_configuration(n text, v int) UPDATE mysql.rds_configuration"
            + " SET value = v WHERE name = n");
    try {
      tidemark("cdc", "status", "--json").succeeds().prints("\"retentionSeconds\":0");
      Result setup = tidemark("cdc", "setup").succeeds().warns("binlog retention hours");
      source.execute(PrintedFix.of(setup.err(), "TM526").statements());
      tidemark("cdc", "setup").succeeds().quietly();
      tidemark("cdc", "status", "--json").succeeds().prints("\"retentionSeconds\":604800");
      source.execute("SET GLOBAL binlog_format = MIXED");
      Result refused = tidemark("run").fails(1, "TM217", "parameter group");
      assertThat(refused.err(), not(containsString("SET GLOBAL")));
    } finally {
      source.execute(
          "SET GLOBAL binlog_format = ROW",
          "DROP TABLE mysql.rds_configuration",
          "DROP PROCEDURE mysql.rds_set_configuration");
    }
  }
}
