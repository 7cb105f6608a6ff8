package dev.tidemark.connectors.postgres.endtoend;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.ServerMergeSuite;

class PostgresMergeTest extends ServerMergeSuite {
  @Override
  protected String createDatabase() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    database = db.sql();
    return db.settings();
  }
}
