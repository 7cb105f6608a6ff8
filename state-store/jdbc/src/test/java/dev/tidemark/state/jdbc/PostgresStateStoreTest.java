package dev.tidemark.state.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.state.StateStore;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import org.junit.jupiter.api.Test;

class PostgresStateStoreTest extends JdbcStateStoreContract {
  private final PostgresDb db = PostgresServer.shared().newDatabase();

  @Override
  ServerStateStoreFactory factory() {
    return new ServerStateStoreFactory.Postgres();
  }

  @Override
  String schema() {
    return "Our State";
  }

  @Override
  protected int port() {
    return db.port();
  }

  @Override
  Sql sql(int port) {
    return new Sql(new PostgresDb(port, db.name()).sql().url() + "&prepareThreshold=0", "SELECT 1");
  }

  @Override
  protected String commitRequest() {
    return "COMMIT\0";
  }

  @Override
  String sessionId() {
    return "SELECT pg_backend_pid()";
  }

  @Override
  String kill(String id) {
    return "SELECT pg_terminate_backend(" + id + ")";
  }

  @Test
  void leasingCreatesNothing() {
    try (StateStore store = open()) {
      store.lease("a", "me").close();
    }
    assertThat(tables(), is(empty()));
  }
}
