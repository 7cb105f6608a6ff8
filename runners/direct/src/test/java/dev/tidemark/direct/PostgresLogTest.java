package dev.tidemark.direct;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import org.junit.jupiter.api.AfterEach;

/** Changes that come from PostgreSQL. */
abstract class PostgresLogTest extends ChangesTest {
  PostgresDb sourceDb;

  @Override
  Sql newSource() {
    sourceDb = PostgresServer.shared().newDatabase();
    return sourceDb.sql();
  }

  @Override
  String sourceSettings() {
    return sourceDb.settings();
  }

  @AfterEach
  void dropSlots() {
    sourceDb.dropSlots();
  }
}
