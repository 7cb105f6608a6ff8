package dev.tidemark.connectors;

import static dev.tidemark.connectors.TestTable.columns;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;

import dev.tidemark.connectors.TestTable.Engine;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A ledger knows whether its table had rows after the last commit, whatever that commit did. */
class EmptiedTableTest {
  private static final Schema PAIRS = columns("bigint", "varchar");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aTableThatIsEmptiedAfterACommitThatWroteNoRowHasNoLastCommit(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    List<Runnable> commits =
        List.of(
            () -> t.merge(PAIRS, "1|a"),
            () -> t.follow(PAIRS, OnDelete.DELETE, false, "-1|NULL"),
            () -> t.follow(PAIRS, OnDelete.SOFT, false, "-1|NULL", "-2|NULL"));
    for (Runnable commit : commits) {
      t.merge(PAIRS, "1|a", "2|b");
      commit.run();
      assertThat(t.ledger().position(), is("{\"src.t\":\"a\\\\b\"}"));
      t.sql().execute("DELETE FROM t");
      assertThat(t.ledger().lastCommit(), is(nullValue()));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatItsOwnCommitsEmptiedIsInStep(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.merge(PAIRS, "1|a", "2|b");
    t.follow(PAIRS, OnDelete.DELETE, false, "-1|NULL");
    t.follow(PAIRS, OnDelete.DELETE, false, "-2|NULL");
    assertThat(t.ledger().lastCommit(), endsWith("-102"));
    t.follow(PAIRS, OnDelete.DELETE, false, "-3|NULL");
    assertThat(t.ledger().lastCommit(), endsWith("-103"));
  }
}
