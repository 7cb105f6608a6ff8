package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks that the repeated tests meet the servers that they are meant for, or says they do not. */
class ServerVersionsTest {
  @Test
  @Tag("postgres")
  void thePostgresTestsAreRepeatedOnVersion18() {
    assumeRepeated("PostgreSQL 18", "TIDEMARK_POSTGRES_18_BIN", "TIDEMARK_POSTGRES_BIN");
    assertThat(
        PostgresServer.shared().newDatabase().sql().value("SHOW server_version"),
        startsWith("18."));
  }

  @Test
  @Tag("mysql")
  void theMySqlTestsAreRepeatedOnMySql84() {
    assumeRepeated("MySQL 8.4", "TIDEMARK_MYSQL_84_BIN", "TIDEMARK_MYSQL_BIN");
    assertThat(
        MariaDbServer.shared().newDatabase().sql().value("SELECT version()"), startsWith("8.4."));
  }

  /** Maven repeats the tagged tests with {@code chosen} set to the folder in {@code wanted}. */
  private static void assumeRepeated(String server, String wanted, String chosen) {
    String folder = System.getenv(wanted);
    if (folder == null) {
      System.err.println(
          "*** SKIPPING THE TESTS ON " + server + ": set " + wanted + " to its bin folder ***");
    }
    assumeTrue(folder != null && folder.equals(System.getenv(chosen)));
  }
}
