package dev.tidemark.state.jdbc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.nio.charset.StandardCharsets;

class SqlServerStateStoreTest extends JdbcStateStoreContract {
  private final SqlServerDb db = SqlServer.shared().newDatabase();

  @Override
  ServerStateStoreFactory factory() {
    return new ServerStateStoreFactory.SqlServer();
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
    // The proxy is on loopback, and cannot see a request inside TLS.
    assumeTrue(port == db.port() || !db.live());
    return new SqlServerDb(db.host(), port, db.name(), db.user(), db.password(), db.live()).sql();
  }

  @Override
  protected String commitRequest() {
    return new String("COMMIT".getBytes(StandardCharsets.UTF_16LE), StandardCharsets.ISO_8859_1);
  }

  @Override
  String sessionId() {
    return "SELECT @@SPID";
  }
}
