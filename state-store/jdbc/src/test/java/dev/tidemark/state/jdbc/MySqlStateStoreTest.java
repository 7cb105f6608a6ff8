package dev.tidemark.state.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.StateStore;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MySqlStateStoreTest extends JdbcStateStoreContract {
  private static MariaDbServer server;

  private final MariaDb db = server.newDatabase();

  /** With defaults that would lose state, and a packet that is smaller than a large chunk. */
  @BeforeAll
  static void start() {
    assumeTrue(MariaDbServer.isAvailable());
    server =
        MariaDbServer.start(
            "--max-allowed-packet=1M",
            "--default-storage-engine=MyISAM",
            "--character-set-server=latin1",
            "--sql-mode=",
            "--transaction-isolation=READ-UNCOMMITTED");
  }

  @Override
  ServerStateStoreFactory factory() {
    return new ServerStateStoreFactory.MySql();
  }

  @Override
  String schema() {
    return db.name() + " State?";
  }

  @Override
  protected int port() {
    return db.port();
  }

  @Override
  Sql sql(int port) {
    return new Sql(new MariaDb(port, db.name()).sql().url(), "SET sql_mode = 'ANSI_QUOTES'");
  }

  @Override
  protected String commitRequest() {
    return "COMMIT";
  }

  @Override
  String sessionId() {
    return "SELECT connection_id()";
  }

  @Test
  void theDraftsOfARunThatDiedWhileCreatingTheTablesAreReplaced() {
    String schema = Identifiers.quote(schema());
    sql(port())
        .execute(
            "CREATE DATABASE " + schema,
            "CREATE TABLE " + schema + ".tidemark_draft_store (format int)");
    try (StateStore store = open()) {
      assertThat(store.compareAndSet(List.of(next(store.read("a"), 1))), is(true));
    }
    assertThat(
        tables(),
        containsInAnyOrder(
            "tidemark_store",
            "tidemark_state",
            "tidemark_chunks",
            "tidemark_history",
            "tidemark_notes"));
  }

  @Test
  void stateThatTheUserMayNotSeeIsAnErrorAndNotAFirstRun() {
    db.sql()
        .execute(
            "CREATE USER outsider IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
            "GRANT SELECT ON " + db.name() + ".* TO outsider");
    try (StateStore store = open();
        StateStore outsider =
            open(
                new Sql(
                    db.sql().url().replace("user=" + MariaDbServer.USER, "user=outsider"), "DO 1"),
                "p")) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      assertThat(
          assertThrows(TidemarkException.class, () -> outsider.read("a")).getMessage(),
          allOf(containsString("TM300"), containsString("denied")));
    }
  }
}
