package dev.tidemark.connectors;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Sql;
import org.junit.jupiter.api.BeforeAll;

class MySqlTest extends TableContract {
  private MariaDb db;

  @BeforeAll
  static void requireServer() {
    assumeTrue(MariaDbServer.isAvailable());
  }

  @Override
  String connection() {
    db = MariaDbServer.shared().newDatabase();
    return db.settings();
  }

  @Override
  Sql sql() {
    return db.sql();
  }

  @Override
  boolean hasCalendarLimits() {
    return true;
  }
}
