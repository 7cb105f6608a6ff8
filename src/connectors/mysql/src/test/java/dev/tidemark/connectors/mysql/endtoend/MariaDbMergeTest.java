package dev.tidemark.connectors.mysql.endtoend;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.cli.ServerMergeSuite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

@Tag("mysql")
@EnabledIf("dev.tidemark.testing.MariaDbServer#isAvailable")
class MariaDbMergeTest extends ServerMergeSuite {
  @Override
  protected String createDatabase() {
    MariaDb db = MariaDbServer.shared().newDatabase();
    database = db.sql();
    return db.settings();
  }
}
