package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogFixture;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;

/** Changes that come from PostgreSQL. */
@Tag("postgres")
abstract class PostgresLogFixture extends ChangeLogFixture {
  PostgresDb sourceDb;

  @Override
  protected Sql newSource() {
    sourceDb = PostgresServer.shared().newDatabase();
    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  /** Checks the mirror against all the columns of the source's table. */
  void assertSameRows() {
    String all = "SELECT r::text FROM %s r ORDER BY 1";
    assertThat(target.rows(all.replace("%s", "copy")), is(source.rows(all.replace("%s", "t"))));
  }

  /** Commits each change, and checks that a run loads them all with no warning. */
  void assertFollows(String... changes) {
    commitEach(changes);
    run().quietly();
    assertSameRows();
  }

  /** Checks that runs stop until the user follows the advice, and that the mirror is then right. */
  void assertStopsUntilRefreshed(String cause) {
    tidemark("run").fails(1, "TM218", cause);
    Result again = tidemark("run").fails(1, "TM218", cause);
    tidemark(PrintedFix.of(again.err(), "TM218").command("run")).succeeds();
    assertSameRows();
  }

  @AfterEach
  void dropSlots() {
    sourceDb.dropSlots();
  }
}
