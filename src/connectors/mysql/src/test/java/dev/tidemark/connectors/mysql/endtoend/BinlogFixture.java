package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogFixture;
import dev.tidemark.testing.cli.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;

/** A table {@code t} on a MariaDB or MySQL server with a binlog, which one test class shares. */
@Tag("mysql")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BinlogFixture extends ChangeLogFixture {
  MariaDbServer server;
  MariaDb sourceDb;

  @BeforeAll
  void startServer() {
    assumeTrue(MariaDbServer.isAvailable());
    server = MariaDbServer.startWithBinlog();
  }

  @AfterAll
  void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  @Override
  protected Sql newSource() {
    sourceDb = server.newDatabase();
    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  /** Checks that runs stop for a cause, and that the printed fix then brings the mirror in line. */
  void assertStops(String cause) {
    Result stopped = tidemark("run").fails(1, "TM218", cause);
    tidemark(PrintedFix.of(stopped.err(), "TM218").command("run")).succeeds();
    assertMirrored();
  }

  void assertMirrored(String columns) {
    assertThat(
        target.rows("SELECT " + columns + " FROM copy ORDER BY id"),
        is(source.rows("SELECT " + columns + " FROM t ORDER BY id")));
  }

  /** Runs statements in a session that starts while the server logs all it knows of each column. */
  void commitWithFullMetadata(String... statements) {
    source.execute("SET GLOBAL binlog_row_metadata = FULL");
    try {
      commitEach(statements);
    } finally {
      source.execute("SET GLOBAL binlog_row_metadata = DEFAULT");
    }
  }

  /** Has the source connect as a new account that may read the binlog, and has these grants too. */
  void connectWithGrants(String... grants) {
    String user = "reader_" + sourceDb.name();
    source.execute(
        "CREATE USER " + user + " IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
    Stream.of(grants).forEach(grant -> source.execute("GRANT " + grant + " TO " + user));
    edit(
        "connections.yml",
        sourceSettings(),
        sourceSettings().replace("user: tide", "user: " + user));
  }
}
